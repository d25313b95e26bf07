// A file of its own, because the content security policy allows no inline script.
import start from "./app.js";

await start({ module_or_path: new URL("app.wasm", import.meta.url) });
