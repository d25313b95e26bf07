// write-trees.ts FOLDER: the trees as files, for the benchmarks that are written in Rust.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allTrees } from "./trees.ts";

const folder = process.argv[2];
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
for (const { name, text } of allTrees()) writeFileSync(join(folder, name), text);
