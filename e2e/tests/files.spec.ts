import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { QUEUES } from "../support/queues.ts";

const bring = (editor: Editor, name: string, text: string) =>
  editor.page.getByLabel("File to import").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a draft goes back inside the ConfigMap that it came in", async ({ app, visit }) => {
  await app.start();
  const editor = new Editor(await visit("editor", "/clusters/sample/queues"));
  const block = QUEUES.replace(/^(?=.)/gm, "    ");
  const manifests = `kind: Namespace\n---\nkind: ConfigMap # ours\ndata:\n  queues.yaml: |\n${block}  log.level: INFO\n`;
  await bring(editor, "scheduler.yaml", manifests);
  await expect(editor.page.getByText("the queue file in a ConfigMap")).toBeVisible();
  await editor.open("root.analytics.etl");
  await editor.set("Max memory", "64 GiB");
  expect(await editor.text("Save inside scheduler.yaml")).toBe(manifests.replace("60Gi", "64Gi"));
  expect(await editor.text("Save as Helm values")).toBe(
    `yunikornDefaults:\n  queues.yaml: |\n${block.replace("60Gi", "64Gi")}`,
  );
  expect(await editor.text("Save as a ConfigMap")).toContain("name: yunikorn-configs");

  await bring(editor, "chart.yaml", QUEUES.replace("60Gi", "{{ .Values.memory }}"));
  await expect(editor.page.getByText("This is a template")).toBeVisible();
  await expect(editor.field("Max memory")).toHaveValue("64Gi");
});

test("YARN's keys are read from JSON, and an overlay is named", async ({ app, visit }) => {
  await app.start();
  const editor = new Editor(await visit("editor", "/clusters/sample-capacity/queues"));
  const emr = (Properties: object) => JSON.stringify([{ Classification: "capacity-scheduler", Properties }]);
  const capacity = { "yarn.scheduler.capacity.root.spark.capacity": "100" };
  await bring(editor, "emr.json", emr(capacity));
  await expect(editor.page.getByText("This is a partial overlay")).toBeVisible();
  await expect(editor.bar).toContainText("No edits");
  await bring(editor, "emr.json", emr({ ...capacity, "yarn.scheduler.capacity.root.queues": "spark" }));
  await editor.open("root.spark");
  await expect(editor.field("Capacity")).toHaveValue("100");
});
