import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { capacityCluster } from "../support/queues.ts";

const shares = (editor: Editor) =>
  editor.inspector
    .getByLabel(/^Share of /)
    .evaluateAll((inputs) => inputs.map((one) => (one as HTMLInputElement).value));

for (const [cluster, parent, claim, typed, expected] of [
  ["sample", "root.platform", "Memory", "200 GiB", ["184 GiB", "128 GiB", "0 B", "200 GiB"]],
  ["sample-capacity", "root.ml", "Capacity", "20", ["36%", "20%", "12%", "12%", "20%"]],
  ["sample-fair", "root.ml", "Weight", "20%", ["4", "2", "1", "1", "2"]],
] as const) {
  test(`a team's queue and its room take five clicks at most: ${cluster}`, async ({ app, visit }) => {
    await app.start();
    const editor = new Editor(await visit("editor", `/clusters/${cluster}/queues`));
    let clicks = 0;
    await editor.page.exposeFunction("clicked", () => clicks++);
    await editor.page.evaluate("addEventListener('pointerdown', () => clicked(), true)");

    await editor.open(parent);
    await editor.inspector.getByRole("button", { name: "Add queue" }).click();
    await expect(editor.dialog.getByLabel("Name")).toBeFocused();
    await editor.page.keyboard.type("fraud");
    await editor.dialog.getByLabel(claim, { exact: true }).click();
    await editor.page.keyboard.type(typed);
    if (cluster === "sample") {
      await editor.page.keyboard.press("Tab");
      await editor.dialog.getByLabel("Take what is lacking from").selectOption("root.platform.monitoring");
      clicks++;
      await expect(editor.dialog).toContainText("256 GiB → 184 GiB");
      await expectAccessible(editor.page);
    }
    await editor.confirm("Add queue");

    await expect.poll(() => shares(editor)).toEqual(expected);
    await expect(editor.bar).toContainText("No problems");
    expect(clicks).toBeGreaterThan(3);
    expect(clicks).toBeLessThanOrEqual(5);
    await editor.bar.getByRole("button", { name: "Undo" }).click();
    await expect(editor.bar).toContainText("No edits");
  });
}

test("percentages are rebalanced around locks, handed on, and switched to other modes", async ({ app, visit }) => {
  await app.start();
  const editor = new Editor(await visit("editor", "/clusters/sample-capacity/queues?queue=root.ml"));
  await editor.inspector.getByRole("button", { name: "Lock features" }).click();
  await editor.set("Share of training", "90");
  await expect(editor.page.getByText("training can have at most 75%")).toBeVisible();
  await expect(editor.field("Share of training")).toHaveValue("45%");
  await editor.field("Percentage for training").fill("55");
  await expect.poll(() => shares(editor)).toEqual(["55%", "25%", "10%", "10%"]);
  await expectAccessible(editor.page);

  await editor.open("root.ml.features");
  await editor.action("Delete");
  await editor.dialog.getByLabel("Give its share to").selectOption("root.ml.inference");
  await editor.confirm("Delete");
  await expect.poll(() => shares(editor)).toEqual(["55%", "35%", "10%"]);

  await editor.inspector.getByRole("button", { name: "Switch mode" }).click();
  await editor.confirm("Switch");
  await expect.poll(() => shares(editor)).toEqual(["55", "35", "10"]);

  await editor.inspector.getByRole("button", { name: "Switch mode" }).click();
  await editor.dialog.getByLabel("Mode").selectOption("Absolute resources");
  await expect(editor.dialog).toContainText("Switch the whole tree.");
  await editor.dialog.getByLabel("Queues").selectOption("tree");
  await editor.dialog.getByLabel("The cluster's memory").fill("10000 GB");
  await editor.dialog.getByLabel("The cluster's cores").fill("2000");
  await expect(editor.dialog).toContainText("Every queue keeps its share.");
  await editor.confirm("Switch");
  await expect(editor.field("Capacity memory")).toHaveValue("1800 GiB");
  await editor.set("Maximum capacity memory", "6 TB");
  expect(await editor.text()).toContain("[memory=6291456,vcores=");
});

test("auto-creation is turned on for every parent among 200 queues in one action", async ({ app, visit }) => {
  const names = (prefix: string, length: number) => Array.from({ length }, (_, index) => `${prefix}${index}`);
  const keys = [["root.queues", names("team", 100).join()]];
  for (const team of names("root.team", 100)) keys.push([`${team}.capacity`, "1w"]);
  for (const team of names("root.team", 20)) {
    keys.push([`${team}.queues`, names("job", 5).join()]);
    for (const job of names(`${team}.job`, 5)) keys.push([`${job}.capacity`, "1w"]);
  }
  await app.start(capacityCluster(keys));
  const editor = new Editor(await visit("editor", "/clusters/hadoop/queues?queue=root"));
  await editor.field("Find a sibling").fill("team77");
  await expect.poll(() => shares(editor)).toEqual(["1"]);

  await editor.action("Select with all parents below");
  await editor.tab("Auto-creation");
  await editor.field("Create queues on demand").selectOption("Yes");
  await expect(editor.bar).toContainText("21 edits");
  expect((await editor.text()).match(/v2\.enabled<\/name><value>true/g)).toHaveLength(21);
  await editor.bar.getByRole("button", { name: "Undo" }).click();
  await expect(editor.bar).toContainText("No edits");
});
