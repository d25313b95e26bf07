// Rebuilds the committed bundle and its licences, so that building Queuewright needs only cargo.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { metafile } = buildSync({
  entryPoints: ["frontend/source-editor/editor.ts"],
  outfile: "frontend/assets/source-editor.js",
  banner: { js: "// Generated from frontend/source-editor. Licences: source-editor-licences.txt" },
  bundle: true,
  format: "esm",
  minify: true,
  metafile: true,
});

const packages = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
);
const licence = (folder: string) =>
  `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}`;
writeFileSync("frontend/assets/source-editor-licences.txt", [...packages].sort().map(licence).join("\n\n"));
