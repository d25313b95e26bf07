// Times what a person does in a page, by the page's own clock.
import { setTimeout as pause } from "node:timers/promises";
import type { Page } from "@playwright/test";

/** An element that is there once the work is done: its selector, and some of its text. */
export type Sign = [selector: string, text?: string];

/** Runs in the page. Logs the time from the last input until all signs are painted. */
function logWhenPainted(signs: Sign[]) {
  let start = 0;
  const listening = new AbortController();
  for (const type of ["click", "keydown", "input"])
    addEventListener(type, (event) => (start = event.timeStamp), { capture: true, signal: listening.signal });
  const isShown = ([selector, text = ""]: Sign) =>
    [document, document.querySelector(".source-editor")?.shadowRoot].some((root) =>
      [...(root?.querySelectorAll(selector) ?? [])].some((element) => element.textContent.includes(text)),
    );
  const look = () => {
    if (!start || !signs.every(isShown)) return void requestAnimationFrame(look);
    listening.abort();
    scheduler.postTask(() => console.info(performance.now() - start), { priority: "user-blocking" });
  };
  look();
}

/** In milliseconds. Nothing asks the page meanwhile, since that would slow it. */
export async function timeUntil(page: Page, act: () => Promise<unknown>, ...signs: Sign[]) {
  await pause(150);
  await page.evaluate(logWhenPainted, signs);
  const [logged] = await Promise.all([page.waitForEvent("console", (message) => message.type() === "info"), act()]);
  return Number(logged.text());
}
