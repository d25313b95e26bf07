import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../support/console.ts";
import { expect, makeLive, test } from "../support/fixtures.ts";
import { QUEUES } from "../support/queues.ts";
import { Rig, YUNIKORN } from "../support/rig.ts";

const HELM = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "queuewright/helm/bin/helm");

let rig: Rig;
test.beforeEach(() => {
  rig = new Rig("yunikorn");
  rig.run("up");
});
test.afterEach(() => rig.remove());

// The rig has no kubelet, so the console runs beside it, with the chart's configuration and service account.
test("Kubernetes takes the chart, and its account can change the queues and nothing else", async ({ app }) => {
  const api = (method: string, path: string, body = {}) =>
    JSON.parse(
      execFileSync(join(ROOT, "e2e/rig/yunikorn.sh"), ["api", rig.folder, method, path], {
        input: JSON.stringify(body),
      }).toString(),
    );
  api("POST", "/api/v1/namespaces", {
    metadata: { name: "tools", labels: { "pod-security.kubernetes.io/enforce": "restricted" } },
  });
  const values = {
    publicUrl: "https://tools.example.org/queues",
    ingress: { enabled: true, tlsSecret: "tls" },
    secret: "credentials",
    yunikorn: { yunikorn: null, spark: { namespace: "yunikorn", url: YUNIKORN, kubeconfig: "kubeconfig" } },
  };
  const chart = [join(ROOT, "deploy/helm/queuewright"), "--values", rig.write("values.json", JSON.stringify(values))];
  const env = { HOME: rig.folder, KUBECONFIG: join(rig.folder, "kubeconfig") };
  execFileSync(HELM, ["lint", "--strict", ...chart], { env });
  execFileSync(HELM, ["install", "queuewright", ...chart, "--namespace", "tools"], { env });

  const { template } = api("GET", "/apis/apps/v1/namespaces/tools/deployments/queuewright").spec;
  api("POST", "/api/v1/namespaces/tools/pods?dryRun=All", { metadata: { name: "restricted" }, spec: template.spec });

  const kubeconfig = JSON.parse(readFileSync(env.KUBECONFIG, "utf8"));
  const account = template.spec.serviceAccountName;
  kubeconfig.users[0].user.token = api(
    "POST",
    `/api/v1/namespaces/tools/serviceaccounts/${account}/token`,
  ).status.token;
  const { data } = api("GET", "/api/v1/namespaces/tools/configmaps/queuewright");
  await app.start({ ...data, kubeconfig: JSON.stringify(kubeconfig) });
  expect(app.command(["doctor"])).toMatch(/ok +Rehearse a write.*Everything works/s);
  await expect.poll(async () => (await app.api("editor", "GET", "/clusters/spark")).live).toBeTruthy();
  const proposal = { title: "First queues", base: 1, text: QUEUES };
  await makeLive(app, (await app.api("editor", "POST", "/clusters/spark/changes", proposal)).id);
  expect(rig.run("get-config")).toBe(QUEUES);

  for (const resourceAttributes of [
    { verb: "get", resource: "secrets" },
    { verb: "list", resource: "configmaps" },
    { verb: "create", resource: "configmaps", name: "other" },
    { verb: "patch", resource: "configmaps", name: "yunikorn-defaults" },
    { verb: "delete", resource: "configmaps", name: "yunikorn-configs" },
  ]) {
    const spec = {
      user: `system:serviceaccount:tools:${account}`,
      resourceAttributes: { namespace: "yunikorn", ...resourceAttributes },
    };
    expect(api("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec }).status.allowed).toBe(false);
  }
});
