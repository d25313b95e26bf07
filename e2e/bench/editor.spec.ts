// The editor's speed in Chromium. Run it on a release build, as `make bench` does.
import type { Locator } from "@playwright/test";
import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { medians, percentile, printRow } from "./figures.ts";
import { visitTwice } from "./navigation.ts";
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
  test(name, async ({ app, browser, visit }) => {
    await app.start({
      "queuewright.toml": `[clusters.big]\nscheduler = "${scheduler}"\nfile = "queues"\n`,
      queues: text,
    });
    await expect(async () => app.api("editor", "GET", "/clusters/big/config")).toPass();
    const path = `/clusters/big/queues?queue=${leaf}`;
    const page = await visit("editor", "/healthz");
    const [cookies, visits] = [await page.context().cookies(), [] as number[][][]];
    for (let round = 0; round < (size > 5000 ? 1 : 5); round++)
      visits.push(await visitTwice(browser, cookies, app.url + path));
    const [first, later] = [0, 1].map((turn) => medians(visits.map((both) => both[turn])));

    await page.goto(path);
    const editor = new Editor(page);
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
      ...later.slice(0, 2),
      ...first,
    );
  });
}
