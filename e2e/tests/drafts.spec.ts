import { PASSWORD } from "../support/console.ts";
import { Editor } from "../support/editor.ts";
import { expect, makeLive, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES, raiseEtl } from "../support/queues.ts";

const ETL = "/clusters/staging/queues?queue=root.analytics.etl";
let editor: Editor;

test.beforeEach(async ({ app, visit }) => {
  await app.start(FILE_CLUSTER);
  editor = new Editor(await visit("editor", ETL));
});

test("a draft is saved as it is typed, and opens in another browser", async ({ visit }) => {
  await editor.set("Max CPU", "20");
  await editor.field("Max memory").fill("70Gi");
  await expect(editor.bar).toContainText("Draft saved");
  const elsewhere = new Editor(await visit("editor", ETL));
  await expect(elsewhere.field("Max memory")).toHaveValue("70Gi");
  await expect(new Editor(await visit("approver", ETL)).field("Max memory")).toHaveValue("60Gi");

  await elsewhere.set("Max CPU", "24");
  await expect(elsewhere.bar).toContainText("Draft saved");
  await editor.set("Max CPU", "28");
  await editor.page.getByRole("button", { name: "Load the other" }).click();
  await expect(editor.field("Max CPU")).toHaveValue("24");
});

test("a draft survives a lost connection, a reload and an expired sign-in", async ({ app, visit }) => {
  await expect(editor.tree).toBeVisible();
  await app.stop();
  await editor.set("Max memory", "70Gi");
  await expect(editor.bar).toContainText("Kept in this browser only");
  await app.start();
  await editor.page.reload();
  await expect(editor.field("Max memory")).toHaveValue("70Gi");
  await expect(editor.bar).toContainText("Draft saved");

  await editor.page.context().clearCookies();
  await editor.set("Max CPU", "20");
  await expect(editor.page.getByText("Your sign-in has expired")).toBeVisible();
  await editor.page.getByLabel("User name").fill("editor");
  await editor.page.getByLabel("Password").fill(PASSWORD);
  await editor.page.keyboard.press("Enter");
  await expect(editor.bar).toContainText(/2 edits.*Draft saved/s);
  await expect(new Editor(await visit("editor", ETL)).field("Max CPU")).toHaveValue("20");
});

test("edits are undone, redone and reverted one by one", async () => {
  await editor.open("root.ml.training");
  await editor.action("Delete");
  await editor.confirm("Delete");
  await editor.open("root.analytics.etl");
  await editor.set("Max memory", "70Gi");
  await editor.tree.focus();
  await editor.page.keyboard.press("Control+z");
  await expect(editor.field("Max memory")).toHaveValue("60Gi");
  await editor.page.keyboard.press("Control+Shift+z");

  await editor.bar.getByRole("button", { name: "2 edits" }).click();
  await editor.page.getByRole("button", { name: "Revert root.ml.training" }).click();
  expect(await editor.text()).toBe(QUEUES.replace("60Gi", "70Gi"));
  await editor.inspector.getByRole("button", { name: "Revert Max memory" }).click();
  await expect(editor.bar).toContainText("No edits");
});

test("a draft follows the live revision, and asks only about conflicts", async ({ app }) => {
  await editor.set("Max memory", "70Gi");
  await editor.set("Max CPU", "20");
  await makeLive(
    app,
    await app.propose("staging", "Raise ETL", [raiseEtl("80Gi"), { op: "remove", queue: "root.ml.serving" }], "admin"),
  );
  await editor.page.getByRole("button", { name: "Resolve" }).click();
  await expect(editor.dialog.getByRole("group")).toHaveCount(1);
  await editor.dialog.getByLabel("Live: 80 GiB").check();
  await editor.confirm("Update my draft");
  expect(await editor.text()).toBe(app.read("queues.yaml").replace("vcore: 16", "vcore: 20"));
});
