// Each feature through the API, on trees of every size. Each cluster is a plain file, so no time is a scheduler's.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { BINARY, type Console } from "../support/console.ts";
import { expect, test } from "../support/fixtures.ts";
import { Timings, time } from "./figures.ts";
import { allTrees, SCHEDULERS, type Tree } from "./trees.ts";

const EXAMPLES = 100;

type Step = (feature: string, work: () => unknown) => Promise<void>;

async function walk(app: Console, { name, text, leaves, field }: Tree, limit: number, step: Step) {
  const cluster = `/clusters/${name}`;
  const get = (path: string) => app.api("editor", "GET", path);
  const live = async () => (await get(cluster)).live.revision;
  const set = (queues: string[]) => queues.map((queue) => ({ op: "set", queue, field, value: limit }));
  let id = 0;
  const propose = async (base: number, proposal: object) => {
    ({ id } = await app.api("editor", "POST", `${cluster}/changes`, { title: "Limit", base, ...proposal }));
  };
  const withdraw = () => app.api("editor", "POST", `/changes/${id}/withdraw`, { version: 1 });
  const approve = async (base: number) => {
    await app.api("approver", "POST", `/changes/${id}/approve`, { version: 1 });
    await expect.poll(live, { intervals: [5], timeout: 60_000 }).toBe(base + 1);
  };

  const base = await live();
  await step("Read the configuration", () => get(`${cluster}/config`));
  await step("Read it with its tree", () => get(`${cluster}/config?tree=true`));
  await step("Propose an edit", () => propose(base, { edits: set([leaves[0]]) }));
  await step("Approve, until live", () => approve(base));
  const undo = id;
  await step("Propose on an old base", () => propose(base, { edits: set([leaves[1]]) }));
  await withdraw();
  await step("Propose to undo it", () => propose(base + 1, { undo }));
  await withdraw();

  const edits = set(leaves.slice(1));
  const serial = (await get(`${cluster}/draft`))?.serial ?? 0;
  const draft = { base: base + 1, edits, serial, window: "bench" };
  await step("Save a draft for every leaf", () => app.api("editor", "PUT", `${cluster}/draft`, draft));
  await step("Propose for every leaf", () => propose(base + 1, { edits }));
  await step("Show that change", () => get(`/changes/${id}`));
  await step("Its impact", () => get(`/changes/${id}/impact`));
  await step(`Replay ${EXAMPLES} examples under it`, () => get(`/changes/${id}/replay`));
  const whole: string = (await get(`/changes/${id}`)).text;
  await withdraw();

  app.write("proposed", whole.replace("bot-1 ", `bot-${limit}x `));
  const words = ["propose", join(app.folder, "proposed"), "--url", app.url, "--cluster", name, "--title", "Limit"];
  const env = { QUEUEWRIGHT_TOKEN: app.user("editor") };
  await step("`queuewright propose` of a whole file", () => {
    ({ id } = JSON.parse(execFileSync(BINARY, [...words, "--format", "json"], { env, maxBuffer: 1 << 30 }).toString()));
  });
  await withdraw();

  const constraints = { named: { web: { expression: `cardinality,node,web,0,${limit}` } } };
  await step("Propose a constraint", () => propose(base + 1, { constraints }));
  await approve(base + 1);
  await step("Fetch it for a queue", () => get(`${cluster}/constraints/web?queue=${leaves[0]}`));
  await step("The constraints' history", () => get(`${cluster}/constraint-history`));
  await step("A queue's history", () => get(`${cluster}/queue-history?queue=${leaves[0]}`));
  await step("An old revision", () => get(`${cluster}/revisions/${base}`));

  app.write(name, text.replace("bot-1 ", `bot-${limit}y `));
  await step("Notice an outside edit", async () => {
    await app.api("editor", "POST", `${cluster}/refresh`);
    await expect.poll(async () => (await get(cluster)).sync.state, { intervals: [5], timeout: 60_000 }).toBe("drifted");
  });
  let fingerprint = "";
  await step("Show the drift", async () => ({ fingerprint } = (await get(`${cluster}/drift`)).outside_edit));
  await step("Adopt it", () => app.api("approver", "POST", `${cluster}/drift/adopt`, { fingerprint }));
}

for (const scheduler of SCHEDULERS) {
  test(scheduler, async ({ app }) => {
    const timings = new Timings();
    for (const tree of allTrees([scheduler])) {
      const { name, size, shape, text, leaves } = tree;
      await app.start({
        "queuewright.toml": `[clusters.${name}]\nscheduler = "${scheduler}"\nfile = "${name}"\n`,
        [name]: text,
      });
      await expect(() => app.api("editor", "GET", `/clusters/${name}/config`)).toPass();
      app.user("approver");
      for (let index = 0; index < EXAMPLES; index++) {
        const queue = leaves[(index * 37) % leaves.length];
        const job = { user: `bot-${queue.split("-").pop()}`, queue };
        await app.api("editor", "POST", `/clusters/${name}/examples`, { job, expected: queue });
      }
      const step: Step = async (feature, work) => timings.add(feature, `${size} ${shape}`, await time(work));
      for (let round = 1; round <= (size > 5000 ? 1 : 5); round++) await walk(app, tree, 100 + round, step);
      await app.stop();
    }
    timings.print(scheduler);
  });
}
