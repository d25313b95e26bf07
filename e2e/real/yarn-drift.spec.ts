import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/console.ts";
import { expect, makeLive, test } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";

const MANAGER = "http://127.0.0.1:8088";

let rig: Rig;
test.beforeEach(() => {
  rig = new Rig("yarn");
});
test.afterEach(() => rig.remove());

/** A queue as the ResourceManager itself reports it. */
async function queue(name: string) {
  let found: Record<string, { memory: number }> = {};
  JSON.parse(await (await fetch(`${MANAGER}/ws/v1/cluster/scheduler`)).text(), (_, value) => {
    if (value?.queueName === name) found = value;
    return value;
  });
  return found;
}

const schedulers = {
  capacity: {
    file: () => "",
    inEffect: async () => (await queue("default")).maxEffectiveCapacity.memory,
    async editOutside() {
      const entry = { key: "yarn.scheduler.capacity.root.default.maximum-capacity", value: "90" };
      await fetch(`${MANAGER}/ws/v1/cluster/scheduler-conf?user.name=yarn`, {
        method: "PUT",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ "global-updates": [{ entry: [entry] }] }),
      });
    },
  },
  fair: {
    file: () => `file = "${rig.folder}/rm1/fair-scheduler.xml"`,
    inEffect: async () => (await queue("root.production")).steadyFairResources.memory,
    async editOutside() {
      const file = join(rig.folder, "rm1/fair-scheduler.xml");
      writeFileSync(file, readFileSync(file, "utf8").replace("<weight>8<", "<weight>20<"));
      rig.run("refresh");
    },
  },
};

for (const [kind, { file, inEffect, editOutside }] of Object.entries(schedulers)) {
  test(`${kind}: drift is reverted and adopted, and a rollback restores what is in effect`, async ({ app }) => {
    test.slow();
    rig.run("up", kind, join(ROOT, `schema/samples/${kind}-scheduler.xml`));
    const entry = `[clusters.hadoop]\nscheduler = "${kind}"\nurls = ["${MANAGER}"]\nuser = "yarn"\n${file()}`;
    await app.start({ "queuewright.toml": entry });
    await app.api("admin", "PATCH", "/clusters/hadoop/health/settings", { interval_seconds: 1 });
    const get = (path: string) => app.api("viewer", "GET", `/clusters/hadoop${path}`);
    const awaitSync = (state: string) =>
      expect.poll(async () => (await get("")).sync.state, { timeout: 60_000 }).toBe(state);
    await awaitSync("in_sync");
    const approved = await inEffect();

    for (const decision of ["revert", "adopt"]) {
      await editOutside();
      await expect.poll(inEffect).toBeGreaterThan(approved);
      await awaitSync("drifted");
      await expect.poll(async () => (await get("/drift")).outside_edit?.differences).toHaveLength(1);
      const { fingerprint } = (await get("/drift")).outside_edit;
      await app.api("approver", "POST", `/clusters/hadoop/drift/${decision}`, { fingerprint });
      await awaitSync("in_sync");
      expect((await inEffect()) === approved, decision).toBe(decision === "revert");
    }

    const proposal = { title: "Go back", base: (await get("/config")).revision, restore: 1 };
    await makeLive(app, (await app.api("editor", "POST", "/clusters/hadoop/changes", proposal)).id);
    expect(await inEffect()).toBe(approved);
    await awaitSync("in_sync");
  });
}
