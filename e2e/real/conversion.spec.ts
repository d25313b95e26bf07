// What `convert` writes, in the real schedulers.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { BINARY, ROOT } from "../support/console.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig, YUNIKORN } from "../support/rig.ts";

const FAIR = `<allocations>
  <queue name="data-eng"><weight>1.5</weight><maxResources>81920 mb, 20 vcores</maxResources></queue>
  <queue name="reports"><weight>0.5</weight></queue>
  <queue name="users" type="parent"><weight>2</weight><maxChildResources>10%</maxChildResources></queue>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="primaryGroup" create="false"/>
    <rule name="nestedUserQueue"><rule name="default" queue="users" create="false"/></rule>
    <rule name="reject"/>
  </queuePlacementPolicy>
</allocations>`;

const convert = (file: string, ...words: string[]) =>
  execFileSync(BINARY, ["convert", file, "--memory-mb", "102400", "--vcores", "100", ...words], {
    stdio: "pipe",
  }).toString();

let rig: Rig;
test.afterEach(() => rig.remove());

test("the Capacity Scheduler keeps Fair's shares, maximums and placements", async () => {
  rig = new Rig("yarn");
  const result = convert(rig.write("fair.xml", FAIR), "--to", "capacity", "--to-version", "3.4");
  rig.run("up", "capacity", rig.write("capacity.xml", result));
  const get = (path: string) => JSON.parse(rig.run("api", "GET", path));
  const children = () => get("scheduler").scheduler.schedulerInfo.queues.queue;
  expect(children()).toContainEqual(
    expect.objectContaining({
      queueName: "data-eng",
      minEffectiveCapacity: expect.objectContaining({ memory: 38400 }),
      maxEffectiveCapacity: expect.objectContaining({ memory: 81920, vCores: 20 }),
    }),
  );

  rig.run("job", "by-group", "default", "etl-bot");
  rig.run("job", "asked", "root.reports", "analyst");
  rig.run("job", "created", "root.missing", "researcher");
  const placed = get("apps").apps.app.map(({ name, queue }: Record<string, string>) => [name, queue]);
  expect(Object.fromEntries(placed)).toEqual({
    "by-group": "root.data-eng",
    asked: "root.reports",
    created: "root.users.researcher",
  });
  const users = children().find(({ queueName }: Record<string, string>) => queueName === "users");
  expect(users.queues.queue[0].maxEffectiveCapacity.memory).toBe(10240);
});

test("YuniKorn starts with a converted Fair file, and validates the converted samples", async () => {
  rig = new Rig("yunikorn");
  rig.run("up", rig.write("queues.yaml", convert(rig.write("fair.xml", FAIR), "--to", "yunikorn")));
  const queue = await (await fetch(`${YUNIKORN}/ws/v1/partition/default/queue/root.data-eng`)).json();
  expect(queue).toMatchObject({ guaranteedResource: { memory: 38400 * 2 ** 20 }, maxResource: { vcore: 20_000 } });
  for (const name of ["fair-scheduler.xml", "capacity-scheduler.xml"]) {
    const body = convert(join(ROOT, "schema/samples", name), "--to", "yunikorn");
    const verdict = await fetch(`${YUNIKORN}/ws/v1/validate-conf`, { method: "POST", body });
    expect(await verdict.json()).toEqual({ allowed: true });
  }
});
