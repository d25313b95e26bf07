import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { PASSWORD } from "../support/console.ts";
import { expect, makeLive, test } from "../support/fixtures.ts";
import { listen } from "../support/proxy.ts";
import { FILE_CLUSTER, raiseEtl } from "../support/queues.ts";

test("a planted credential appears in no answer, export, webhook, log or database", async ({ app }) => {
  // Stands in for every other server, and is as indiscreet as one can be: it refuses, and repeats what it was sent.
  const [heard, bodies]: [string[], string[]] = [[], []];
  const gossip = createServer(async ({ url = "", headers }, response) => {
    const body = (await response.req.toArray()).join("");
    const echo = `${url} ${headers.authorization} ${atob(/^Basic (.*)/.exec(headers.authorization ?? "")?.[1] ?? "")}`;
    heard.push(echo);
    bodies.push(body);
    if (url.includes(".well-known"))
      return response.end(
        JSON.stringify({ issuer: other, authorization_endpoint: other, token_endpoint: other, jwks_uri: other }),
      );
    response.writeHead(401).end(
      JSON.stringify({
        kind: "Status",
        code: 401,
        message: echo,
        error_description: echo,
        RemoteException: { message: echo },
      }),
    );
  });
  const other: string = `http://127.0.0.1:${await listen(gossip)}`;
  const kubeconfig = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [{ name: "test", cluster: { server: other } }],
    users: [{ name: "test", user: { token: "planted-kubernetes" } }],
  };
  const yunikorn = `scheduler = "yunikorn"\nurl = "${other}"\nnamespace = "yunikorn"`;
  app.environment = { RUST_LOG: "debug", YARN_PASSWORD: "planted-yarn" };
  await app.start({
    ...FILE_CLUSTER,
    kubeconfig: JSON.stringify(kubeconfig),
    "broken-kubeconfig": "users: planted-in-a-broken-file",
    "client-secret": "planted-client",
    "signing-secret": "planted-signature",
    "slack-url": `${other}/planted-slack`,
    "queuewright.toml": `public_url = "http://localhost"
${FILE_CLUSTER["queuewright.toml"]}
[clusters.spark]\n${yunikorn}\nkubeconfig = "kubeconfig"
[clusters.broken]\n${yunikorn}\nkubeconfig = "broken-kubeconfig"
[clusters.hadoop]\nscheduler = "capacity"\nurls = ["${other}"]\nuser = "yarn"\npassword_env = "YARN_PASSWORD"
[oidc]\nissuer = "${other}"\nclient_id = "console"\nclient_secret_file = "client-secret"\ndefault_role = "viewer"
[webhooks.signed]\nurl = "${other}"\nsecret_file = "signing-secret"
[webhooks.chat]\nformat = "slack"\nurl_file = "slack-url"
`,
  });

  const shown: string[] = [];
  const call = async (path: string, body?: unknown, cookie = "") => {
    const headers = { authorization: `Bearer ${app.user("admin")}`, "content-type": "application/json", cookie };
    const response = await fetch(app.url + path, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    shown.push(`${path}: ${await response.clone().text()}`);
    return response;
  };
  await makeLive(app, await app.propose("staging", "More for etl", [raiseEtl("90Gi")]));
  await call("/api/v1/session", { name: "planted-in-the-wrong-field", password: "planted-password" });
  await call("/api/v1/session", { name: "admin", password: PASSWORD });
  const start = await call("/api/v1/sso/start", {});
  const state = new URL((await start.json()).url).searchParams.get("state");
  await call("/api/v1/sso/finish", { code: "code", state }, start.headers.getSetCookie()[0]?.split(";")[0]);
  for (const secret of ["kubernetes", "yarn", "client", "slack"])
    await expect.poll(() => heard.join()).toContain(`planted-${secret}`);

  const { paths } = await (await call("/api/v1/openapi.json")).json();
  for (const cluster of ["staging", "spark", "broken", "hadoop"]) {
    await call(`/api/v1/clusters/${cluster}/connection-check`, {});
    for (const path of Object.keys(paths).filter((path) => paths[path].get))
      await call(path.replace("{name}", cluster).replaceAll(/\{\w+\}/g, "1"));
  }
  await call("/metrics");

  const stored = readdirSync(app.folder).filter((name) => name.startsWith("queuewright.db"));
  const everything = [...shown, ...bodies, ...app.output.split("\n"), ...stored.map((name) => app.read(name))];
  for (const secret of [
    "planted",
    btoa("yarn:planted-yarn"),
    btoa("console:planted-client"),
    PASSWORD,
    app.user("admin"),
  ])
    expect(everything.flatMap((text) => (text.includes(secret) ? text.slice(0, 400) : []))).toEqual([]);
});
