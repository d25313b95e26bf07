// A TLS proxy in front of a console, as a company would run one.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request, type Server } from "node:http";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import type { Console } from "./console.ts";

/** Listens on a free port of the loopback interface, and returns the port. */
export async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return (server.address() as AddressInfo).port;
}

/** A key and a certificate for 127.0.0.1, from a private CA that it leaves in the console's folder as `ca.pem`. */
export function issueCertificate(app: Console) {
  const issue = (name: string, more = "") => {
    const words = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
    execFileSync("openssl", words.trim().split(" "), { cwd: app.folder, stdio: "pipe" });
  };
  issue("ca");
  issue("server", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false");
  return { key: app.read("server.key"), cert: app.read("server.pem") };
}

/** Serves the console under `prefix` and nowhere else. Paths outside it are collected in `strays`. */
export async function startProxy(app: Console, prefix: string, { strip = false } = {}) {
  const strays: string[] = [];
  const server = createServer(issueCertificate(app), (incoming, outgoing) => {
    const { url = "", method, headers } = incoming;
    if (!`${url}/`.startsWith(`${prefix}/`)) {
      strays.push(url);
      return outgoing.writeHead(404).end();
    }
    const passed = request(app.url + (strip ? url.slice(prefix.length) : url), { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(passed.on("error", () => outgoing.destroy()));
  });
  return { url: `https://127.0.0.1:${await listen(server)}${prefix}`, strays };
}
