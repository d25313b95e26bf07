// Each feature as a person uses it in Chromium, from the click or key to the painted result.
import { setTimeout as pause } from "node:timers/promises";
import type { Locator } from "@playwright/test";
import type { Console } from "../support/console.ts";
import { Editor } from "../support/editor.ts";
import { expect, makeLive, test } from "../support/fixtures.ts";
import { Timings } from "./figures.ts";
import { type Sign, timeUntil } from "./stopwatch.ts";
import { allTrees, generate, SCHEDULERS, type Tree } from "./trees.ts";

/** Times a click on an element, or any other input. */
type Step = (feature: string, act: Locator | (() => Promise<unknown>), ...signs: Sign[]) => Promise<void>;

interface Walk {
  app: Console;
  cluster: string;
  tree: Tree;
  editor: Editor;
  step: Step;
}

const BAR = ".status-bar";
const UNCHANGED: Sign = [BAR, "No edits"];
const CHANGED: Sign = [`${BAR} button:not([aria-disabled=true])`, "Discard"];

const button = (within: Locator, name: string) => within.getByRole("button", { name, exact: true });
const tab = ({ page }: Editor, name: string) => page.getByRole("tab", { name, exact: true });
const link = ({ page }: Editor, name: string) => page.getByRole("link", { name }).first();

/** Of the first rows, from wherever the tree has scrolled to. */
async function open(editor: Editor, path: string, tab?: string) {
  await pause(100);
  await editor.tree.evaluate((tree) => tree.scrollTo(0, 0));
  await editor.open(path, tab);
}

async function undo(editor: Editor) {
  await button(editor.bar, "Undo").click();
  await expect(editor.bar).toContainText("No edits", { timeout: 60_000 });
}

async function views({ editor, step, tree }: Walk) {
  const { keyboard } = editor.page;
  await keyboard.press("Control+k");
  await step("Go to a queue, a keystroke", () => keyboard.insertText("m-7"), ["[role=option]", "team-7"]);
  await keyboard.press("Escape");
  await step("Map", tab(editor, "Map"), [".map-cell"]);
  await step("Source", tab(editor, "Source"), [".cm-line", "root"]);
  await editor.page.getByRole("textbox", { name: "Source" }).press("Control+End");
  const comment = tree.scheduler === "yunikorn" ? "# note" : "<!-- note -->";
  await step("An edit in the source", () => keyboard.insertText(comment), CHANGED);
  await undo(editor);
  await step("Tree", tab(editor, "Tree"), ["[role=treeitem]"]);
}

async function structure({ editor, step, tree }: Walk) {
  const { dialog, inspector, page } = editor;
  const confirm = async (feature: string, name: string) => {
    await step(feature, button(dialog, name), CHANGED);
    await undo(editor);
    await open(editor, "root.team-1");
  };
  await open(editor, "root");
  await step("Select a queue", editor.row("root.team-1"), [".inspector .breadcrumb", "team-1"]);
  await button(inspector, "Add queue").click();
  await dialog.getByLabel("Name").fill("added");
  await confirm("Add a queue", "Add queue");
  await editor.action("Rename");
  await dialog.getByLabel("Name").fill("renamed");
  await confirm("Rename a branch", "Rename");
  await button(inspector, "Queue actions").click();
  await step("Open the move dialog", page.getByRole("menuitem", { name: "Move" }), ["dialog", "New parent"]);
  await dialog.getByLabel("New parent")[tree.size > 100 ? "fill" : "selectOption"]("root.team-2");
  await confirm("Move a branch", "Move");
  await editor.action("Delete");
  await confirm("Delete a branch", "Delete");

  await open(editor, "root", "Resources");
  const share = editor.field("Share of team-1");
  await share.fill({ yunikorn: "1 GiB", capacity: "0.1", fair: "0.5" }[tree.scheduler]);
  await step("Rebalance siblings", () => share.press("Enter"), CHANGED);
  await undo(editor);
  if (tree.scheduler !== "capacity") return;
  await button(inspector, "Switch mode…").click();
  await dialog.getByLabel("Queues").selectOption("tree");
  await confirm("Switch the tree to weights", "Switch");
}

async function bulkEdit({ editor, step, tree }: Walk) {
  const { inspector, page } = editor;
  await open(editor, "root", tree.scheduler === "yunikorn" ? undefined : "Limits");
  await button(inspector, "Queue actions").click();
  const selectAll = page.getByRole("menuitem", { name: "Select with all below" });
  await step("Select all queues", selectAll, [".inspector", "queues selected"]);
  const input = inspector.locator(`[data-field="${tree.field}"] input`);
  await input.fill("150");
  await step("Set a field on all", () => input.press("Enter"), CHANGED);
  await step("Undo that", button(editor.bar, "Undo"), UNCHANGED);
  await step("Redo it", button(editor.bar, "Redo"), CHANGED);
}

async function review({ app, editor, step }: Walk) {
  const { dialog, page } = editor;
  await step("Review it", button(editor.bar, "Review and submit"), ["dialog .difference"]);
  await step("Its text diff", tab(editor, "Text diff"), [".diff-line"]);
  const submitted: Sign[] = [[".page .diff-line"], [".page .card", "Running work is not known"]];
  await step("Submit, to the change page", button(dialog, "Submit for review"), ...submitted);
  await step("The list of changes", link(editor, "Changes"), ["td", "#"]);
  await step("The change page", page.locator("td a").first(), ...submitted);
  await makeLive(app, Number(page.url().split("/").pop()));
  await page.reload();
  await step("History", link(editor, "History"), ["td", "Imported"]);
  await step("Compare revisions", page.locator("td a").first(), [".diff-line"]);
  await step("Health", link(editor, "Health"), [".health-row"]);
}

async function placement({ app, cluster, editor, step }: Walk) {
  const { page } = editor;
  const type = (label: string, text: string) => () => page.getByLabel(label, { exact: true }).fill(text);
  const constraints = { named: { web: { expression: "notin,node,web" } } };
  const { id } = await app.api("editor", "POST", `/clusters/${cluster}/changes`, {
    title: "Web",
    base: 2,
    constraints,
  });
  await makeLive(app, id);
  await page.reload();
  await step("Placement", link(editor, "Placement"), [".job-fields"]);
  await step("Place a job", type("User", "bot-1"), [".verdict"]);
  await step("A user's queues", tab(editor, "A user's queues"), [".table-lead", "may submit to"]);
  await tab(editor, "Another cluster size").click();
  await type("Cluster memory in GiB", "900000")();
  await step("Another cluster size", type("Cluster cores", "900000"), ["td", "root"]);
  await step("Constraints", tab(editor, "Constraints"), [".constraint-meaning"]);
}

async function drift({ app, cluster, editor, step, tree }: Walk) {
  app.write(cluster, tree.text);
  await app.api("editor", "POST", `/clusters/${cluster}/refresh`);
  const state = async () => (await app.api("editor", "GET", `/clusters/${cluster}`)).sync.state;
  await expect.poll(state, { timeout: 60_000 }).toBe("drifted");
  await editor.page.goto(`/clusters/${cluster}/queues`);
  await expect(editor.bar).toContainText(/problems|warning/, { timeout: 60_000 });
  await step("Drift", link(editor, "See what has drifted"), [".difference"], [".diff-line"]);
}

/** To YuniKorn, which converts to nothing but the unified format. */
async function conversion({ cluster, editor, step, tree }: Walk) {
  if (tree.scheduler === "yunikorn") return;
  const { dialog, page } = editor;
  await page.goto(`/clusters/${cluster}-new/queues?convert=${cluster}`);
  await step("Read a cluster to convert", button(dialog, "Show the report"), [".conversion-size"]);
  await dialog.getByLabel("Cluster memory in GiB").fill("900000");
  await step("The conversion's report", () => dialog.getByLabel("Cluster cores").fill("900000"), [
    ".conversion-queues",
  ]);
  await step("Open it as a draft", button(dialog, "Open as my draft"), CHANGED);
}

for (const scheduler of SCHEDULERS) {
  test(scheduler, async ({ app, visit }) => {
    test.slow();
    const timings = new Timings();
    for (const tree of allTrees([scheduler])) {
      for (let round = 0; round < (tree.size === 5000 ? 3 : 1); round++) {
        const cluster = `${tree.name}-${round}`;
        const entry = (name: string, kind: string) => `[clusters.${name}]\nscheduler = "${kind}"\nfile = "${name}"\n`;
        await app.start({
          "queuewright.toml": entry(cluster, scheduler) + entry(`${cluster}-new`, "yunikorn"),
          [cluster]: tree.text,
          [`${cluster}-new`]: generate("yunikorn", 2, "wide").text,
        });
        await expect(() => app.api("editor", "GET", `/clusters/${cluster}/config`)).toPass();
        const editor = new Editor(await visit("editor", `/clusters/${cluster}/queues`));
        editor.page.setDefaultTimeout(120_000);
        await editor.inspector.waitFor();
        await pause(500);
        const step: Step = async (feature, act, ...signs) => {
          const input = typeof act === "function" ? act : () => act.click();
          timings.add(feature, `${tree.size} ${tree.shape}`, await timeUntil(editor.page, input, ...signs));
        };
        for (const part of [views, structure, bulkEdit, review, placement, drift, conversion])
          await part({ app, cluster, tree, editor, step });
        await editor.page.close();
        await app.stop();
      }
    }
    timings.print(scheduler);
  });
}
