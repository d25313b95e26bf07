import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES } from "../support/queues.ts";

let editor: Editor;

test.beforeEach(async ({ app, visit }) => {
  await app.start(FILE_CLUSTER);
  editor = new Editor(await visit("editor", "/clusters/staging/queues"));
});

const shown = () => editor.tree.getByRole("treeitem").evaluateAll((rows) => rows.map((row) => row.ariaLabel));
const selected = () => editor.tree.getByRole("treeitem", { selected: true });

test("the keyboard moves, folds and finds", async () => {
  await editor.open("root");
  for (const [key, path] of [
    ["ArrowDown", "root.analytics"],
    ["ArrowRight", "root.analytics.adhoc"],
    ["ArrowLeft", "root.analytics"],
    ["ArrowLeft", "root.analytics"],
    ["ArrowDown", "root.ml"],
    ["End", "root.ml.serving"],
    ["t", "root.ml.training"],
  ]) {
    await editor.page.keyboard.press(key);
    await expect(selected()).toHaveAccessibleName(path);
  }
  await expect(editor.row("root.analytics")).toHaveAttribute("aria-expanded", "false");
  await editor.page.keyboard.press("Enter");
  await expect(editor.field("Guaranteed memory")).toBeFocused();

  await editor.page.keyboard.press("Control+k");
  await editor.page.keyboard.type("etl");
  await editor.page.keyboard.press("Enter");
  await expect(selected()).toHaveAccessibleName("root.analytics.etl");
  await editor.page.reload();
  await expect(selected()).toHaveAccessibleName("root.analytics.etl");
});

test("search and filters keep the matches and their ancestors", async () => {
  const [search, filter] = [editor.page.getByLabel("Search queues"), editor.page.getByLabel("Filter")];
  await editor.open("root.analytics.etl");
  await editor.set("Max memory", "1Ti");
  await search.fill("TRAIN");
  await expect.poll(shown).toEqual(["root", "root.ml", "root.ml.training"]);
  await search.fill("nothing");
  await expect(editor.page.getByText("No queue matches")).toBeVisible();
  for (const [label, text] of [
    ["Changed", ""],
    ["With problems", ""],
    ["By user or group", "etl-b"],
  ]) {
    await filter.selectOption({ label });
    await search.fill(text);
    await expect.poll(shown).toEqual(["root", "root.analytics", "root.analytics.etl"]);
  }
});

test("a closed parent shows the changes and problems below it", async () => {
  await editor.open("root.analytics.etl");
  await editor.set("Max memory", "1Ti");
  await editor.page.getByRole("button", { name: "Collapse all" }).click();
  await expect(editor.row("root.analytics").getByRole("img", { name: "1 problem" })).toBeVisible();
  await expect(editor.row("root.analytics").getByRole("img", { name: "Changes below" })).toBeVisible();
  await expectAccessible(editor.page);
});

test("only the rows in view are drawn", async () => {
  const many = Array.from({ length: 1500 }, (_, index) => `          - name: team-${index}\n`).join("");
  await editor.page
    .getByLabel("File to import")
    .setInputFiles({ name: "queues.yaml", mimeType: "text/yaml", buffer: Buffer.from(QUEUES + many) });
  await editor.open("root.team-0");
  expect((await shown()).length).toBeLessThan(50);
  await editor.page.keyboard.press("End");
  await expect(editor.row("root.team-1499")).toBeInViewport();
  await expect(editor.row("root.team-1499")).toHaveAttribute("aria-posinset", "1502");
  await editor.page.getByLabel("Search queues").fill("team-1");
  await expect(editor.row("root.team-1")).toBeInViewport();
});

test("the map shows the division before and after", async () => {
  await editor.open("root.analytics.etl");
  await editor.set("Guaranteed memory", "30Gi");
  await editor.view("Map");
  const cell = (map: string, name: string) =>
    editor.page.getByRole("group", { name: map }).getByRole("button", { name });
  const [before, after] = [
    await cell("Live", "etl: 20 GiB").boundingBox(),
    await cell("With your draft", "etl: 30 GiB").boundingBox(),
  ];
  expect((after?.width ?? 0) / (before?.width ?? 1)).toBeCloseTo(1.5, 1);
  await cell("Live", "adhoc").click();
  await expect(editor.field("Guaranteed memory")).toHaveValue("10Gi");
  await expectAccessible(editor.page);
});

test("a rename takes the rules along, and says what the scheduler will see", async () => {
  await editor.open("root.analytics.adhoc");
  await editor.action("Rename");
  await editor.dialog.getByLabel("Name").fill("etl");
  await expect(editor.dialog).toContainText("exists already");
  await editor.dialog.getByLabel("Name").fill("reports");
  await expect(editor.dialog).toContainText("deleted and a new queue added");
  await expectAccessible(editor.page);
  await editor.confirm("Rename");
  expect(await editor.text()).toBe(QUEUES.replaceAll("adhoc", "reports"));
});

test("queues are moved, duplicated and deleted", async () => {
  await editor.row("root.ml.training").dragTo(editor.row("root.analytics"));
  await editor.confirm("Move");
  await editor.open("root.ml.serving");
  await editor.action("Duplicate");
  await editor.confirm("Duplicate");
  await editor.action("Move");
  await editor.dialog.getByLabel("New parent").selectOption("root");
  await editor.confirm("Move");
  await editor.open("root.ml");
  await editor.page.keyboard.press("Delete");
  await expect(editor.dialog).toContainText("also deletes 1 queue below");
  await editor.confirm("Delete");
  const below = ["analytics", "analytics.adhoc", "analytics.etl", "analytics.training", "serving-copy"];
  await expect.poll(shown).toEqual(["Scheduler settings", "root", ...below.map((path) => `root.${path}`)]);
  expect(await editor.text()).toMatch(/# Long jobs\.\n +- name: training/);
});

test("among many queues, the new parent is found by typing", async ({ app }) => {
  const teams = Array.from({ length: 150 }, (_, index) => `          - name: team${index}\n`).join("");
  await app.api("editor", "PUT", "/clusters/staging/draft", {
    base: 1,
    text: QUEUES + teams,
    edits: [],
    serial: 0,
    window: "script",
  });
  await editor.page.goto("/clusters/staging/queues?queue=root.ml.serving");
  await editor.action("Move");
  const parent = editor.dialog.getByLabel("New parent");
  await parent.fill("serving");
  await expect(editor.dialog).toContainText("No queue that could take it");
  await parent.fill("M149");
  await expect(editor.dialog.locator("datalist option")).toHaveText(["root.team149"]);
  await expectAccessible(editor.page);
  await parent.fill("root.team149");
  await editor.confirm("Move");
  await expect(selected()).toHaveAccessibleName("root.team149.serving");
});
