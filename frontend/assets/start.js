// A file of its own, because the content security policy allows no inline script.
import start from "./app.js";

// Someone who comes past the proxy, as through a forwarded port, lacks the prefix that the routes expect.
const { prefix = "" } = document.documentElement.dataset;
if (!`${location.pathname}/`.startsWith(`${prefix}/`))
  history.replaceState(null, "", prefix + location.pathname + location.search + location.hash);

// What the first page would ask for in turn is fetched at once, while the program loads.
const edited = /^(\/clusters\/[^/]+)\/queues$/.exec(location.pathname.slice(prefix.length))?.[1];
const early = new Map(
  ["/session", "/clusters", ...(edited ? [`${edited}/config?tree=true`, `${edited}/draft`] : [])]
    .map((path) => `${prefix}/api/v1${path}`)
    .map((url) => [
      url,
      fetch(url)
        .then(async (answer) => answer.ok && new Uint8Array(await answer.arrayBuffer()))
        .catch(() => false),
    ]),
);

Object.assign(globalThis, {
  /** @param {unknown[]} parameters */
  mountSourceEditor: async (...parameters) => (await import("./source-editor.js")).mount(...parameters),
  /** @param {string} url */
  earlyAnswer: async (url) => {
    const answer = early.get(url);
    early.delete(url);
    return await answer;
  },
});

const note = document.querySelector(".starting");
try {
  await start({ module_or_path: new URL("app.wasm", import.meta.url) });
  note?.remove();
} catch (error) {
  note?.replaceChildren(`Queuewright could not start. Check your connection, and reload the page. (${error})`);
}
// An answer that has not been wanted by then would be out of date.
setTimeout(() => early.clear(), 2000);
