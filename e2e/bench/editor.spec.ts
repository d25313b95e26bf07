// The editor's speed in Chromium. Run it on a release build, as `make bench` does.
import { setTimeout as pause } from "node:timers/promises";
import type { Locator, Page } from "@playwright/test";
import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { medians, percentile, printRow } from "./figures.ts";
import { allTrees } from "./trees.ts";

/**
 * Milliseconds from each input until `watched` shows its effect and the page is laid out.
 * Waiting for the display's next frame is left out: it is idle time of up to one frame.
 */
function timeInputs(input: Locator, values: string[], watched: string) {
  return input.evaluate(
    async (field: HTMLInputElement, [values, watched]) => {
      // Two searches can begin with the same rows, and differ only in the height of the whole list.
      const shown = (element = document.querySelector(watched)) =>
        `${element?.firstElementChild?.getAttribute("style")} ${element?.textContent}`;
      const nextTask = () =>
        new Promise((resume) => {
          const channel = new MessageChannel();
          channel.port1.onmessage = resume;
          channel.port2.postMessage(null);
        });
      const times = [];
      field.focus();
      for (const value of values) {
        await new Promise((resume) => setTimeout(resume, 60));
        const [before, start] = [shown(), performance.now()];
        if (value === "\n") {
          field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        } else {
          field.value = value;
          field.dispatchEvent(new Event("input", { bubbles: true }));
        }
        // The page's own work runs in microtasks.
        for (let turn = 0; turn < 50; turn++) await Promise.resolve();
        while (shown() === before) {
          if (performance.now() - start > 10_000) throw new Error(`"${value}" has no effect on ${watched}`);
          await nextTask();
        }
        document.body.getBoundingClientRect();
        times.push(performance.now() - start);
      }
      return times;
    },
    [values, watched] as const,
  );
}

/** Logs when the tree is painted and takes input, and when the inspector is too, which follows the first validation. */
function logWhenUsable() {
  const painted = (selector: string) =>
    new Promise<number>((resolve) => {
      // At the priority of input, and so before the page's own timers.
      const note = () => scheduler.postTask(() => resolve(performance.now()), { priority: "user-blocking" });
      new MutationObserver((_, observer) => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        requestAnimationFrame(note);
      }).observe(document, { childList: true, subtree: true });
    });
  Promise.all(["[role=treeitem]", ".inspector-form"].map(painted)).then((times) => console.info(times.join()));
}

/** From the navigation. Nothing asks the page meanwhile, since that would slow it. */
async function timeUntilUsable(page: Page, path: string) {
  // A new browser, and the page before, are busy for a while.
  await pause(1000);
  const logged = page.waitForEvent("console", (message) => message.type() === "info");
  await page.goto(path, { waitUntil: "commit" });
  return (await logged).text().split(",").map(Number);
}

test.beforeAll(() => {
  printRow(
    "File",
    "Keystroke p95",
    "Search p95",
    "Leaving a field",
    "Tree",
    "All",
    "Tree, empty cache",
    "All, empty cache",
    "Program (KB)",
    "Data (KB)",
  );
});

for (const { scheduler, size, name, text, leaf, field } of allTrees()) {
  test(name, async ({ app, visit }) => {
    await app.start({
      "queuewright.toml": `[clusters.big]\nscheduler = "${scheduler}"\nfile = "queues"\n`,
      queues: text,
    });
    await expect(async () => app.api("editor", "GET", "/clusters/big/config")).toPass();
    const path = `/clusters/big/queues?queue=${leaf}`;
    const kilobytes = (page: Page, folder: string) =>
      page.evaluate((folder) => {
        const loaded = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
        const within = loaded.filter((entry) => entry.name.includes(folder));
        return Math.round(within.reduce((sum, entry) => sum + entry.encodedBodySize, 0) / 1000);
      }, folder);
    const [first, later]: number[][][] = [[], []];
    let loaded: number[] = [];
    for (let round = 0; round < (size > 5000 ? 1 : 5); round++) {
      const page = await visit("editor", "/healthz");
      await page.addInitScript(logWhenUsable);
      first.push(await timeUntilUsable(page, path));
      loaded = [await kilobytes(page, "/assets/"), await kilobytes(page, "/api/")];
      later.push(await timeUntilUsable(page, path));
      await page.close();
    }

    const editor = new Editor(await visit("editor", path));
    const { page } = editor;
    if (scheduler !== "yunikorn") await editor.tab("Limits");
    const input = editor.inspector.locator(`[data-field="${field}"] input`);
    const mistakes = Array.from({ length: 60 }, (_, index) => `${index}x`);
    const keystrokes = await timeInputs(input, mistakes, "[aria-label=Problems]");
    const commits = [];
    for (let value = 1; value <= 5; value++) {
      await input.fill(`${value}`);
      commits.push(...(await timeInputs(input, ["\n"], ".inspector-form")));
      await input.fill("");
      await input.press("Enter");
      await editor.bar.getByRole("button", { name: "Discard" }).dispatchEvent("click");
    }
    // A narrow search follows each broad one, since two broad ones can both match every queue.
    const searches = Array.from({ length: 60 }, (_, index) =>
      index % 2 ? `team-${20 + index}` : index % 4 ? `m-${(index % 9) + 1}` : "t",
    );
    const searching = await timeInputs(page.getByLabel("Search queues"), ["-7", ...searches], "[role=tree]");
    printRow(
      name,
      percentile(keystrokes, 0.95),
      percentile(searching, 0.95),
      percentile(commits, 0.5),
      ...medians(later),
      ...medians(first),
      ...loaded,
    );
  });
}
