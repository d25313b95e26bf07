import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES } from "../support/queues.ts";

let editor: Editor;

test.beforeEach(async ({ app, visit }) => {
  await app.start(FILE_CLUSTER);
  editor = new Editor(await visit("editor", "/clusters/staging/queues"));
});

test("problems follow each keystroke without the server", async ({ app }) => {
  await editor.open("root.analytics.etl");
  await app.stop();
  await editor.field("Max memory").fill("10");
  for (const [key, problem] of [
    ["G", /20 GiB/],
    ["x", /10Gx/],
  ] as const) {
    await editor.page.keyboard.type(key);
    await expect(editor.problems).toContainText(problem);
  }
  await editor.page.keyboard.press("Escape");
  await expect(editor.field("Max memory")).toHaveValue("60Gi");
  await expect(editor.bar).toContainText("No problems");
});

test("quantities are taken as typed, and written as the scheduler takes them", async () => {
  await editor.open("root.analytics.etl");
  await editor.set("Max memory", "62.5 GiB");
  await editor.set("Max CPU", "8.5");
  expect(await editor.text()).toBe(QUEUES.replace("60Gi", "64000Mi").replace("vcore: 16", "vcore: 8500m"));
});

test("a quick fix is one click, even from a field that is being typed in", async () => {
  await editor.open("root.analytics.etl");
  await editor.field("Guaranteed memory").fill("35Gi");
  await editor.problems.getByRole("button", { name: /Raise.*45 GiB/ }).click();
  await expect(editor.bar).toContainText("No problems");
  expect(await editor.text()).toBe(QUEUES.replace("memory: 20Gi", "memory: 35Gi").replace("40Gi", "45Gi"));
});

test("choosing a problem leads to its field", async () => {
  await editor.open("root.ml.serving", "Policies");
  await editor.set("Preemption delay", "soon");
  await editor.open("root.analytics", "Resources");
  await editor.problems.getByRole("button", { name: "root.ml.serving" }).click();
  await expect(editor.field("Preemption delay")).toBeFocused();
});

test("a value shows where it comes from", async () => {
  await editor.open("root.analytics.etl", "Policies");
  await expect(editor.field("Sort policy").locator(":checked")).toHaveText("Inherited: fair");
  await expect(editor.inspector).toContainText("Inherited from root.analytics");
  await editor.open("root.ml.serving");
  await expect(editor.field("Sort policy").locator(":checked")).toHaveText("Default: fifo");
});

test("access lists, limits and rules have editors of their own", async () => {
  await editor.open("root.ml.serving", "Access");
  await editor.field("Submit ACL").selectOption({ label: "These users and groups" });
  await editor.set("Submit ACL groups", "ml-ops");
  await editor.tab("Limits");
  await editor.inspector.getByRole("button", { name: "Add limit" }).click();
  await editor.set("Limits 1 users", "etl-bot");
  await editor.set("Limits 1 max applications", "3");
  await expectAccessible(editor.page);
  await editor.open("Scheduler settings", "Placement");
  await editor.inspector.getByRole("button", { name: "Move Rule 2 up" }).click();
  await expectAccessible(editor.page);

  const text = await editor.text();
  expect(text).toMatch(
    /name: serving\n +limits:\n +- users:\n +- etl-bot\n +maxapplications: 3\n +submitacl: " ml-ops"\n/,
  );
  expect(text).toContain("      - name: fixed\n        value: root.analytics.adhoc\n      - name: provided\n");
});

test("a field is set on many queues at once", async () => {
  await editor.open("root.ml.training");
  await editor.row("root.ml.serving").click({ modifiers: ["Shift"] });
  await editor.row("root.analytics.etl").click({ modifiers: ["Control"] });
  await expect(editor.inspector).toContainText("3 queues selected");
  await expect(editor.field("Max CPU")).toHaveAttribute("placeholder", "Mixed");
  await editor.set("Max CPU", "12");
  await expect(editor.bar).toContainText("3 edits");
  await editor.bar.getByRole("button", { name: "Undo" }).click();
  await expect(editor.bar).toContainText("No edits");
});

test("the source and the tree keep in step", async () => {
  await editor.open("root.ml.serving");
  await editor.view("Source");
  const source = editor.page.getByRole("textbox", { name: "Source" });
  await editor.set("Max CPU", "7");
  await expect(source).toContainText("vcore: 7");

  await source.getByText("# sized for the nightly load").click();
  await expect(editor.field("Max memory")).toHaveValue("60Gi");
  await editor.page.keyboard.press("Home");
  await editor.page.keyboard.type("]");
  await expect(editor.inspector).toContainText("last good tree");
  await expect(source.locator(".cm-lintRange-error")).not.toHaveCount(0);
  await editor.page.keyboard.press("Backspace");
  for (const _ of "memory: ") await editor.page.keyboard.press("ArrowRight");
  await editor.page.keyboard.press("Delete");
  await editor.page.keyboard.type("9");
  await expect(editor.field("Max memory")).toHaveValue("90Gi");
  await expectAccessible(editor.page);
});

test("a file keeps its byte-order mark and line ends through the source view", async () => {
  const saved = `\ufeff${QUEUES.replaceAll("\n", "\r\n")}`;
  await editor.page
    .getByLabel("File to import")
    .setInputFiles({ name: "queues.yaml", mimeType: "text/yaml", buffer: Buffer.from(saved) });
  await editor.view("Source");
  await editor.page.getByRole("textbox", { name: "Source" }).click();
  await editor.page.keyboard.press("Control+End");
  await editor.page.keyboard.type("# The end\n");
  expect(await editor.text()).toBe(`${saved}# The end\r\n`);
});
