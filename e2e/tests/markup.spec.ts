import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES, raiseEtl } from "../support/queues.ts";

const MARKUP = `"><img src=x id=planted><b id=planted>bold</b>`;

test("markup in names, comments and a scheduler's messages stays text on every page", async ({ app, visit }) => {
  const reload = `reload = "cat message; exit 1"\n`;
  await app.start({
    "queuewright.toml": FILE_CLUSTER["queuewright.toml"] + reload,
    "queues.yaml": `# ${MARKUP}\n${QUEUES}`.replace("name: adhoc", `name: '${MARKUP}'`),
    message: MARKUP,
  });
  app.write("queues.yaml", QUEUES);
  const page = await visit("admin", "/clusters/staging/queues");
  const staysText = async (path?: string) => {
    if (path) await page.goto(path);
    await expect(page.getByRole("main")).toContainText(MARKUP);
    await expect(page.locator("#planted")).toHaveCount(0);
  };
  await expect(new Editor(page).bar).toContainText("error");
  await staysText();
  await page.getByRole("treeitem", { name: "planted" }).click();
  await staysText();
  for (const view of ["map", "source"]) await staysText(`/clusters/staging/queues?view=${view}`);

  await app.api("admin", "POST", "/clusters/staging/refresh");
  await expect.poll(async () => (await app.api("admin", "GET", "/clusters/staging")).sync.state).toBe("drifted");
  await staysText("/clusters/staging/drift");
  const { fingerprint } = (await app.api("admin", "GET", "/clusters/staging/drift")).outside_edit;
  await app.api("admin", "POST", "/clusters/staging/drift/adopt", { fingerprint });
  await staysText("/clusters/staging/history/2");

  const property = { op: "set", queue: "root.analytics", field: "properties.note", value: MARKUP };
  const change = await app.propose("staging", MARKUP, [raiseEtl("90Gi"), property]);
  await app.api("editor", "POST", `/changes/${change}/comments`, { text: MARKUP });
  await staysText("/");
  await staysText("/clusters/staging/changes");
  await app.api("approver", "POST", `/changes/${change}/approve`, { version: 1 });
  await expect.poll(async () => (await app.api("editor", "GET", `/changes/${change}`)).state).toBe("rolled_back");
  await staysText(`/clusters/staging/changes/${change}`);

  await app.api("admin", "POST", "/tokens", { name: MARKUP });
  await staysText("/account");
  await staysText("/audit");
});
