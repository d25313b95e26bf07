// A file of its own, because the content security policy allows no inline script.
import start from "./app.js";

Object.assign(globalThis, {
  /** @param {unknown[]} parameters */
  mountSourceEditor: async (...parameters) => (await import("./source-editor.js")).mount(...parameters),
});

// Someone who comes past the proxy, as through a forwarded port, lacks the prefix that the routes expect.
const { prefix } = document.documentElement.dataset;
if (!`${location.pathname}/`.startsWith(`${prefix}/`))
  history.replaceState(null, "", prefix + location.pathname + location.search + location.hash);

await start({ module_or_path: new URL("app.wasm", import.meta.url) });
