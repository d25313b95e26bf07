// Times a navigation in a tab of its own. Playwright records every answer in its tabs, which adds up to a fifth.
import { setTimeout as pause } from "node:timers/promises";
import type { Browser, Cookie } from "@playwright/test";

/**
 * Runs in the page. Logs when the tree is painted and takes input; when the inspector is too, which follows the first
 * validation; and the kilobytes of program and of data that were loaded until then.
 */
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
  const kilobytes = (folder: string) => {
    const loaded = performance.getEntriesByType("resource") as PerformanceResourceTiming[];
    const within = loaded.filter((entry) => entry.name.includes(folder));
    return Math.round(within.reduce((sum, entry) => sum + entry.encodedBodySize, 0) / 1000);
  };
  Promise.all(["[role=treeitem]", ".inspector-form"].map(painted)).then((times) =>
    console.info([...times, kilobytes("/assets/"), kilobytes("/api/")].join()),
  );
}

/** What `logWhenUsable` tells of a visit with an empty cache, and of the next one. */
export async function visitTwice(browser: Browser, cookies: Cookie[], url: string) {
  const session = await browser.newBrowserCDPSession();
  const { browserContextId } = await session.send("Target.createBrowserContext");
  await session.send("Storage.setCookies", {
    browserContextId,
    cookies: cookies.map(({ name, value, domain, path }) => ({ name, value, domain, path })),
  });
  const { targetId } = await session.send("Target.createTarget", {
    url: new URL("/healthz", url).href,
    browserContextId,
  });
  const { sessionId } = await session.send("Target.attachToTarget", { targetId });
  let [id, logged] = [0, (_: string) => {}];
  const send = (method: string, params = {}) =>
    session.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id: ++id, method, params }) });
  session.on("Target.receivedMessageFromTarget", ({ message }) => {
    const { method, params } = JSON.parse(message);
    if (method === "Runtime.consoleAPICalled" && params.type === "info") logged(params.args[0].value);
  });
  await send("Page.enable");
  await send("Runtime.enable");
  await send("Emulation.setDeviceMetricsOverride", { width: 1440, height: 900, deviceScaleFactor: 1, mobile: false });
  await send("Page.addScriptToEvaluateOnNewDocument", { source: `(${logWhenUsable})()` });
  const visit = async () => {
    // A new tab, and the page before, are busy for a while.
    await pause(1000);
    const [figures] = await Promise.all([
      new Promise<string>((resolve) => (logged = resolve)),
      send("Page.navigate", { url }),
    ]);
    return figures.split(",").map(Number);
  };
  const visits = [await visit(), await visit()];
  await session.send("Target.disposeBrowserContext", { browserContextId });
  await session.detach();
  return visits;
}
