// A file of its own, because the content security policy allows no inline script.
import start from "./app.js";

Object.assign(globalThis, {
  /** @param {unknown[]} parameters */
  mountSourceEditor: async (...parameters) => (await import("./source-editor.js")).mount(...parameters),
});

await start({ module_or_path: new URL("app.wasm", import.meta.url) });
