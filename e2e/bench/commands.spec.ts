// The file commands on trees of every size, and `check` beside the real schedulers on the same file.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { BINARY } from "../support/console.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig, YUNIKORN } from "../support/rig.ts";
import { median, percentile, printRow, time } from "./figures.ts";
import { allTrees, generate } from "./trees.ts";

const CLUSTER = ["--memory-mb", "900000000", "--vcores", "900000"];

/** Milliseconds of a command, without what Node needs to start any process, which grows with its own memory. */
async function command(...words: string[]) {
  const launch = await time(() => spawnSync("/bin/true", { stdio: "ignore" }));
  let status: number | null = null;
  const whole = await time(() => ({ status } = spawnSync(BINARY, words, { stdio: "ignore" })));
  expect(status, words.join(" ")).toBeLessThan(2);
  return whole - launch;
}

async function typical(runs: number, ...words: string[]) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push(await command(...words));
  return percentile(times, 0.5);
}

function peakMegabytes(...words: string[]) {
  const { stderr } = spawnSync("/usr/bin/time", ["--format=%M", BINARY, ...words], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  return Math.round(Number(stderr.toString().trim().split("\n").at(-1)) * 1.024e-3);
}

test("file commands", async ({ app }) => {
  printRow("Tree", "MB", "check", "set", "diff", "shares", "place", "convert", "Memory of check (MB)");
  for (const { scheduler, size, name, text, leaf, field } of allTrees()) {
    const [file, edited] = [name, `${name}-edited`].map((own) => {
      app.write(own, text);
      return join(app.folder, own);
    });
    await command("set", edited, leaf, field, "7", "--write");
    const times = [];
    for (const words of [
      ["check", file],
      ["set", file, leaf, field, "7"],
      ["diff", file, edited],
      ["shares", file, ...CLUSTER],
      ["place", file, "--user", "bot-7", "--queue", leaf],
      ["convert", file, "--to", scheduler === "yunikorn" ? "unified" : "yunikorn", ...CLUSTER],
    ]) {
      times.push(await typical(size > 5000 ? 3 : 7, ...words));
    }
    printRow(name, text.length / 1e6, ...times, peakMegabytes("check", file));
  }
});

test("check beside YuniKorn", async () => {
  const rig = new Rig("yunikorn");
  rig.run("up");
  printRow("5,000 queues", "validate-conf", "queuewright check", "Ratio");
  for (const shape of ["wide", "bushy", "deep"] as const) {
    const { text } = generate("yunikorn", 5000, shape);
    const [file, body] = [rig.write("queues.yaml", text), Buffer.from(text)];
    const validate = async () => {
      const answer = await fetch(`${YUNIKORN}/ws/v1/validate-conf`, { method: "POST", body });
      expect(await answer.json()).toMatchObject({ allowed: true });
    };
    const [theirs, ours]: number[][] = [[], []];
    // In turns, so that a busy machine slows both.
    for (let run = 0; run < 21; run++) {
      theirs.push(await time(validate));
      await new Promise((resume) => setTimeout(resume, 200));
      ours.push(await command("check", file));
    }
    const [peer, own] = [theirs, ours].map((times) => percentile(times, 0.5));
    printRow(shape, peer, own, peer / own);
  }
  rig.remove();
});

test("check beside a ResourceManager", async () => {
  printRow("5,000 queues", "refreshQueues", "queuewright check", "Ratio");
  for (const shape of ["wide", "deep"] as const) {
    const rig = new Rig("yarn");
    // A queue that is kept stays a leaf or a parent, so only the root is there at first.
    const first = generate("capacity", 2, shape).text.replaceAll("team-1", "first");
    const stopped = "<property><name>yarn.scheduler.capacity.root.first.state</name><value>STOPPED</value></property>";
    rig.run("up", "capacity", rig.write("first.xml", first.replace("</conf", `${stopped}</conf`)), "--store", "file");
    // The command's own start is not the ResourceManager's time.
    const idle = await median(3, () => rig.run("refresh"));
    const file = rig.write("rm1/capacity-scheduler.xml", generate("capacity", 5000, shape).text);
    const [peer, own] = [(await time(() => rig.run("refresh"))) - idle, await typical(11, "check", file)];
    printRow(shape, peer, own, peer / own);
    rig.remove();
  }
});
