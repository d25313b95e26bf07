// The file commands and the API on large trees, and `check` beside YuniKorn's own validation of the same file.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { BINARY } from "../support/console.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig, YUNIKORN } from "../support/rig.ts";
import { percentile, printRow, sizes } from "./figures.ts";
import { generate, SCHEDULERS } from "./trees.ts";

async function median(runs: number, work: () => unknown) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return percentile(times, 0.5);
}

function command(...words: string[]) {
  const { status, stderr } = spawnSync(BINARY, words, { stdio: ["ignore", "ignore", "pipe"] });
  expect(status, stderr.toString()).toBeLessThan(2);
}

test("file commands and the API", async ({ app }) => {
  printRow("Scheduler", "Queues", "Shape", "MB", "check", "set", "diff", "shares", "Propose", "Approve to live");
  for (const scheduler of SCHEDULERS) {
    for (const size of sizes([100, 1000, 5000, 50_000])) {
      // At 50,000 queues, a deep tree's file is beyond the limit of 32 MiB.
      for (const shape of size === 5000 ? (["wide", "deep"] as const) : (["wide"] as const)) {
        const { text, leaf, field } = generate(scheduler, size, shape);
        const [cluster, runs] = [`${scheduler}-${size}-${shape}`, size > 5000 ? 1 : 5];
        const file = join(app.folder, cluster);
        await app.start({
          "queuewright.toml": `[clusters.${cluster}]\nscheduler = "${scheduler}"\nfile = "${file}"\n`,
          [cluster]: text,
        });
        await expect(() => app.api("editor", "GET", `/clusters/${cluster}/config`)).toPass();
        app.user("approver");
        const times = [];
        for (const words of [
          ["check", file],
          ["set", file, leaf, field, "7"],
          ["diff", file, file],
          ["shares", file, "--memory-mb", "9000000", "--vcores", "9000"],
        ]) {
          times.push(await median(runs, () => command(...words)));
        }
        const proposal = { title: "One value", base: 1, edits: [{ op: "set", queue: leaf, field, value: 7 }] };
        let id = 0;
        times.push(
          await median(1, async () => {
            id = (await app.api("editor", "POST", `/clusters/${cluster}/changes`, proposal)).id;
          }),
          await median(1, async () => {
            await app.api("approver", "POST", `/changes/${id}/approve`, { version: 1 });
            const live = async () => (await app.api("editor", "GET", `/clusters/${cluster}`)).live.revision;
            await expect.poll(live, { intervals: [5], timeout: 60_000 }).toBe(2);
          }),
        );
        printRow(scheduler, size, shape, text.length / 1e6, ...times);
        await app.stop();
      }
    }
  }
});

test("check beside validate-conf", async () => {
  const rig = new Rig("yunikorn");
  rig.run("up");
  printRow("Queues", "Shape", "validate-conf", "queuewright check");
  for (const shape of ["wide", "deep"] as const) {
    const { text } = generate("yunikorn", 5000, shape);
    const file = rig.write("queues.yaml", text);
    const validate = async () => {
      const answer = await fetch(`${YUNIKORN}/ws/v1/validate-conf`, { method: "POST", body: text });
      expect(await answer.json()).toMatchObject({ allowed: true });
    };
    printRow(5000, shape, await median(11, validate), await median(11, () => command("check", file)));
  }
  rig.remove();
});
