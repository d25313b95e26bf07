// The server under many users, at rest, and after many changes.
import { readdirSync, statSync } from "node:fs";
import { Agent, get } from "node:http";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Console } from "../support/console.ts";
import { expect, test } from "../support/fixtures.ts";
import { percentile, printRow, time } from "./figures.ts";
import { generate, SCHEDULERS, type Scheduler } from "./trees.ts";

/** Starts with a plain file of `size` queues for each scheduler in the list. Changes need no approval. */
async function startWith(app: Console, schedulers: Scheduler[], size: number) {
  const clusters = schedulers.map((scheduler, index) => ({
    name: `c${index}`,
    scheduler,
    ...generate(scheduler, size, "bushy"),
  }));
  const entries = clusters.map(
    ({ name, scheduler }) => `[clusters.${name}]\nscheduler = "${scheduler}"\nfile = "${name}"\napprovals = 0\n`,
  );
  await app.start({
    "queuewright.toml": entries.join(""),
    ...Object.fromEntries(clusters.map(({ name, text }) => [name, text])),
  });
  for (const { name } of clusters) await expect(() => app.api("editor", "GET", `/clusters/${name}/config`)).toPass();
  return clusters.map(({ name, leaves, field }) => {
    let base = 1;
    /** Makes one more line's change live. */
    const change = async () => {
      const edits = [{ op: "set", queue: leaves[base % leaves.length], field, value: 1000 + base }];
      await app.api("editor", "POST", `/clusters/${name}/changes`, { title: `Limit ${base}`, base, edits });
      while ((await app.api("editor", "GET", `/clusters/${name}`)).live.revision === base) await pause(10);
      base++;
    };
    return { name, change };
  });
}

test("100 clusters, 10,000 revisions and 50 users", async ({ app }) => {
  const clusters = await startWith(
    app,
    Array.from({ length: 100 }, (_, index) => SCHEDULERS[index % 3]),
    100,
  );
  const unfilled = [...clusters];
  const fill = async () => {
    for (let cluster = unfilled.pop(); cluster; cluster = unfilled.pop())
      for (let revision = 2; revision <= 100; revision++) await cluster.change();
  };
  await Promise.all(Array.from({ length: 8 }, fill));

  // What the pages ask for. Node's own client leaves more of the cores to the server than fetch does.
  const reads = [
    "/clusters",
    "/changes?filter=waiting_for_me",
    "/changes",
    "/changes/{id}",
    "/changes/{id}/impact",
    "/clusters/{name}",
    "/clusters/{name}/config?tree=true",
    "/clusters/{name}/queues",
    "/clusters/{name}/changes",
    "/clusters/{name}/revisions",
    "/clusters/{name}/revisions/{revision}",
    "/clusters/{name}/health",
    "/clusters/{name}/audit",
  ];
  const any = (count: number) => Math.floor(Math.random() * count);
  const headers = { authorization: `Bearer ${app.user("editor")}`, "accept-encoding": "gzip, br" };
  const times = new Map(reads.map((read) => [read, [] as number[]]));
  let [errors, running] = [0, true];
  const user = async () => {
    const agent = new Agent({ keepAlive: true });
    while (running) {
      await pause(any(500));
      const read = reads[any(reads.length)];
      const path = read
        .replace("{id}", `${1 + any(9900)}`)
        .replace("{name}", `c${any(100)}`)
        .replace("{revision}", `${1 + any(100)}`);
      const ask = (answered: (status?: number) => void) =>
        get(`${app.url}/api/v1${path}`, { agent, headers }, (answer) =>
          answer.resume().on("end", () => answered(answer.statusCode)),
        ).on("error", () => answered());
      times.get(read)?.push(await time(async () => (await new Promise(ask)) === 200 || errors++));
    }
  };
  const writer = async () => {
    while (running) await Promise.all([clusters[any(100)].change(), pause(1000)]);
  };
  const everyone = Promise.all([writer(), ...Array.from({ length: 50 }, user)]);
  await pause(40_000);
  running = false;
  await everyone;
  printRow("Read", "Requests", "Median", "99th percentile");
  for (const [read, own] of [...times, ["all", [...times.values()].flat()] as const])
    printRow(read, own.length, percentile(own, 0.5), percentile(own, 0.99));
  printRow("Errors", errors, "Memory (MB)", Math.round(app.memory() / 1e6));
});

test("at rest with three clusters", async ({ app }) => {
  for (const { change } of await startWith(app, SCHEDULERS, 100)) await change();
  await pause(75_000);
  printRow("Memory at rest (MB)", app.memory() / 1e6);
});

test("a thousand changes to a file of 1 MB", async ({ app }) => {
  const [{ change }] = await startWith(app, ["fair"], 5000);
  for (let count = 0; count < 1000; count++) await change();
  const files = readdirSync(app.folder).filter((file) => file.startsWith("queuewright.db"));
  printRow("Database (MB)", files.reduce((sum, file) => sum + statSync(join(app.folder, file)).size, 0) / 1e6);
});
