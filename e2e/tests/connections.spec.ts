import { execFile } from "node:child_process";
import { createServer as createPlainServer, type RequestListener } from "node:http";
import { createServer } from "node:https";
import { BINARY, type Console } from "../support/console.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { issueCertificate, listen } from "../support/proxy.ts";
import { FILE_CLUSTER } from "../support/queues.ts";

/** The least that passes for a YuniKorn without partitions, and for a Kubernetes that refuses the console. */
const answer: RequestListener = ({ url = "" }, response) => {
  const replies: Record<string, unknown> = { "/ws/v1/config": { Checksum: "0" }, "/ws/v1/partitions": [] };
  if (url.startsWith("/api/"))
    response.writeHead(403).end(JSON.stringify({ kind: "Status", status: "Failure", code: 403, message: "forbidden" }));
  else response.writeHead(url in replies ? 200 : 404).end(JSON.stringify(replies[url]));
};

/** Not run synchronously, since the servers that it calls are in this process. */
const doctor = (app: Console, cluster: string) =>
  new Promise<{ status: unknown; text: string }>((done) =>
    execFile(BINARY, ["doctor", cluster, "--data-dir", app.folder], (error, text) =>
      done({ status: error?.code ?? 0, text }),
    ),
  );

test("each way in which a connection fails is named, with its remedy", async ({ app, visit }) => {
  const [secure, plain] = [
    await listen(createServer(issueCertificate(app), answer)),
    await listen(createPlainServer(answer)),
  ];
  const gone = createPlainServer();
  const closed = await listen(gone);
  gone.close();
  const cases = {
    trusted: [`url = "https://127.0.0.1:${secure}"\nca_file = "ca.pem"`, /ok +Ask the scheduler/],
    untrusted: [`url = "https://127.0.0.1:${secure}"`, /Name that authority's PEM file as `ca_file`/],
    misnamed: [`url = "https://localhost:${secure}"\nca_file = "ca.pem"`, /host name that the certificate lists/],
    plain: [`url = "https://127.0.0.1:${plain}"`, /does not speak TLS/],
    elsewhere: [`url = "http://127.0.0.1:${plain}/other"`, /Something else answers there/],
    down: [`url = "http://127.0.0.1:${closed}"`, /Nothing listens there/],
  } as const;
  const entries = Object.entries(cases).map(
    ([name, [keys]]) =>
      `[clusters.${name}]\nscheduler = "yunikorn"\nnamespace = "${name}"\nkubeconfig = "kubeconfig"\n${keys}\n`,
  );
  const kubeconfig = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster: { server: `https://127.0.0.1:${secure}`, "certificate-authority": "ca.pem" } }],
    users: [{ name: "test", user: { token: "planted-token" } }],
  };
  await app.start({
    ...FILE_CLUSTER,
    "queuewright.toml": FILE_CLUSTER["queuewright.toml"] + entries.join(""),
    kubeconfig: JSON.stringify(kubeconfig),
  });

  expect(await doctor(app, "staging")).toMatchObject({
    status: 0,
    text: expect.stringMatching(/ok +Rehearse a write/),
  });
  for (const [name, [, finding]] of Object.entries(cases)) {
    const { status, text } = await doctor(app, name);
    expect(text).toMatch(finding);
    expect(text).toContain("Bind the Role");
    expect(text).not.toContain("planted");
    expect(status).toBe(1);
  }

  const page = await visit("editor", "/clusters/trusted/settings");
  const card = page.getByRole("region", { name: "Connection check" });
  await card.getByRole("button", { name: "Check now" }).click();
  await expect(card.getByRole("listitem")).toContainText([/Fails.*Bind the Role/, /Fails/, /Works.*Ask the scheduler/]);
  await expectAccessible(page);
});
