import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { capacityCluster, FILE_CLUSTER } from "../support/queues.ts";

test("Capacity's mappings, templates and labels are forms, not text", async ({ app, visit }) => {
  await app.start();
  const editor = new Editor(await visit("editor", "/clusters/sample-capacity/queues"));
  const button = (name: string | RegExp) => editor.inspector.getByRole("button", { name });
  await editor.open("Scheduler settings", "Placement");
  await expect(button(/^Mapping 2/)).toContainText("for group name analysts queue root.analytics.adhoc");
  await button("Add mapping").click();
  await editor.set("Queue mappings 4 name", "a,b");
  await expect(editor.page.getByText("uses to separate its parts")).toBeVisible();
  await editor.set("Queue mappings 4 name", "ci-bot");
  await editor.set("Queue mappings 4 queue", "ci");
  await button("Move Mapping 4 up").click();
  await button("Remove Mapping 1").click();
  await expectAccessible(editor.page);
  await button("Edit as text").first().click();
  await expect(editor.field("Queue mappings")).toHaveValue(
    "g:analysts:root.analytics.adhoc,u:ci-bot:ci,g:researchers:root.ml.notebooks",
  );
  await editor.set("Queue mappings", "nonsense");
  await expect(button("Edit as a form")).toBeHidden();
  await editor.bar.getByRole("button", { name: "Undo" }).click();

  await editor.open("root.finance", "Auto-creation");
  await editor.field("Create queues on demand").selectOption("Yes");
  await button("Give its children weights").click();
  await button("Add another setting").click();
  await expect(editor.dialog.locator("datalist option[value=disable_preemption]")).toBeAttached();
  await editor.dialog.getByLabel("Key").fill("disable_preemption");
  await editor.confirm("Add");
  await editor.field("auto-queue-creation-v2.template.disable_preemption").selectOption("Yes");
  await expect(editor.inspector).toContainText("Template for new queues: Protect from preemption");
  await expect(editor.bar).toContainText("No problems");
});

test("Fair's resources are amounts as people type them", async ({ app, visit }) => {
  await app.start();
  const editor = new Editor(await visit("editor", "/clusters/sample-fair/queues?queue=root.production"));
  await expect(editor.field("Minimum memory")).toHaveValue("24 GiB");
  await editor.set("Minimum memory", "16 GB");
  await expect(editor.inspector).toContainText("was 24 GiB");
  await editor.set("Weight", "8.0");
  await expect(editor.inspector).not.toContainText("was 8");
  await expectAccessible(editor.page);
  expect(await editor.text()).toContain("<minResources>16384 mb, 24 vcores</minResources>");
});

test("a problem opens its record, and a tab without effect says so", async ({ app, visit }) => {
  await app.start();
  const editor = new Editor(await visit("editor", "/clusters/sample/queues?queue=root.analytics&tab=Limits"));
  await editor.inspector.getByRole("button", { name: /^Limit 1/ }).click();
  await editor.set("Limits 1 max memory", "9 TiB");
  await editor.open("root.analytics.etl", "Template");
  await expect(editor.inspector).toContainText("Nothing on this tab has an effect on a leaf");
  await editor.problems.getByRole("button", { name: "root.analytics" }).click();
  await expect(editor.field("Limits 1 max memory")).toBeFocused();
});

test("Capacity's JSON rules are a form, and a label's nodes are divided apart", async ({ app, visit }) => {
  const rules = '{"rules": [\n  {"type": "user", "matches": "*", "policy": "specified"}\n]}';
  const keys = {
    "mapping-rule-format": "json",
    "mapping-rule-json": rules,
    "root.queues": "train,serve",
    "root.accessible-node-labels.gpu.capacity": "100",
    "root.train.capacity": "50",
    "root.train.accessible-node-labels.gpu.capacity": "80",
    "root.serve.capacity": "50",
    "root.serve.accessible-node-labels.gpu.capacity": "20",
  };
  await app.start(capacityCluster(Object.entries(keys)));
  const editor = new Editor(await visit("editor", "/clusters/hadoop/queues?queue=root"));
  await editor.field("Divided by").selectOption({ index: 1 });
  await editor.set("Share of train", "70");
  await expect(editor.field("Share of serve")).toHaveValue("30%");

  await editor.open("Scheduler settings", "Placement");
  await editor.inspector.getByRole("button", { name: "Add rule" }).click();
  await editor.field("JSON rules 2 for").selectOption("group");
  await editor.set("JSON rules 2 name", "ml");
  await editor.field("JSON rules 2 policy").selectOption("custom");
  await editor.set("JSON rules 2 custom queue", "root.train");
  const text = await editor.text();
  expect(text).toContain(
    '"specified"},\n  {"type": "group", "matches": "ml", "policy": "custom", "customPlacement": "root.train"}\n]}',
  );
  expect(text).toContain("root.serve.accessible-node-labels.gpu.capacity</name><value>30<");
  expect(text).toContain("root.serve.capacity</name><value>50<");
});

test("a locked field is a problem as soon as it is typed in", async ({ app, visit }) => {
  const entry = `${FILE_CLUSTER["queuewright.toml"]}locked = ["root.analytics.* resources.max"]\n`;
  await app.start({ ...FILE_CLUSTER, "queuewright.toml": entry });
  const editor = new Editor(await visit("editor", "/clusters/staging/queues?queue=root.analytics.etl"));
  await editor.field("Max memory").fill("70Gi");
  await expect(editor.problems).toContainText("is locked");
  await expect(editor.bar.getByRole("button", { name: "Review and submit" })).toBeDisabled();
  await editor.field("Max memory").press("Escape");
  await expect(editor.bar).toContainText("No problems");
});
