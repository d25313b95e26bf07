import { readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures.ts";
import { PLACED } from "../support/placement.ts";
import { Rig, YUNIKORN, yunikornEntry } from "../support/rig.ts";

/** Its name, its user, the queue that it asks for, and where it lands: null if it is rejected. */
type Job = [string, string, string, string | null];

interface Scheduler {
  start(rig: Rig): string;
  groups(user: string): string;
  /** Submits the job, and returns the queue that the scheduler shows it in. */
  submit(rig: Rig, job: Job): Promise<string | null>;
  jobs: Job[];
  /** The field of root.users that lets everyone submit. */
  opens: string;
}

async function submitToYunikorn(rig: Rig, [name, user, queue]: Job) {
  rig.run("job", name, queue, "1", "1Gi", user);
  const find = async (state: string) => {
    const list = await (await fetch(`${YUNIKORN}/ws/v1/partition/default/applications/${state}`)).json();
    return list?.find(({ applicationID }: { applicationID: string }) => applicationID === name);
  };
  await expect.poll(async () => (await find("active")) ?? (await find("rejected"))).toBeTruthy();
  return (await find("active"))?.queueName ?? null;
}

const yarn = (scheduler: "capacity" | "fair") => ({
  start(rig: Rig) {
    rig.run("up", scheduler, rig.write("queues.xml", PLACED[scheduler]));
    const file = scheduler === "fair" ? `file = "${rig.folder}/rm1/fair-scheduler.xml"` : "";
    return `[clusters.spark]\nscheduler = "${scheduler}"\nurls = ["http://127.0.0.1:8088"]\nuser = "yarn"\n${file}\n`;
  },
  groups: (user: string) => ({ "etl-bot": "data-eng", analyst: "analysts", researcher: "researchers" })[user] ?? "",
  async submit(rig: Rig, [name, user, queue]: Job) {
    try {
      rig.run("job", name, queue || "default", user);
    } catch (refusal) {
      expect(String(refusal)).toMatch(/does not have permission|non-leaf|not a leaf|unknown queue/);
      return null;
    }
    const id = readFileSync(`${rig.folder}/${name}.job`, "utf8").trim();
    return JSON.parse(rig.run("api", "GET", `apps/${id}`)).app.queue;
  },
});

const SCHEDULERS: Record<string, Scheduler> = {
  yunikorn: {
    start(rig) {
      rig.run("up", rig.write("queues.yaml", PLACED.yunikorn));
      return yunikornEntry(rig);
    },
    groups: () => "jobs",
    submit: submitToYunikorn,
    jobs: [
      ["own", "analyst", "", "root.users.analyst"],
      ["asked", "etl-bot", "root.etl", "root.etl"],
      ["filtered", "trainer", "root.etl", "root.ml.training"],
      ["dotted", "Report.Bot", "root.missing", "root.users.report_dot_bot"],
      ["denied", "svc-web", "root.etl", null],
    ],
    opens: "submitacl",
  },
  capacity: {
    ...yarn("capacity"),
    jobs: [
      ["own", "analyst", "", "root.users.analyst"],
      ["nightly", "etl-bot", "", "root.etl"],
      ["restrained", "researcher", "", "root.users.researcher"],
      ["anyway", "researcher", "root.ml.scratch", "root.ml.scratch"],
      ["denied", "analyst", "etl", null],
      ["nowhere", "etl-bot", "root.etl.daily", null],
    ],
    opens: "auto-queue-creation-v2.leaf-template.acl_submit_applications",
  },
  fair: {
    ...yarn("fair"),
    jobs: [
      ["own", "analyst", "", "root.users.analyst"],
      ["asked", "etl-bot", "etl", "root.etl"],
      ["grouped", "researcher", "root.missing", "root.researchers"],
      ["denied", "analyst", "root.etl", null],
      ["parent", "analyst", "root.users", null],
    ],
    opens: "aclSubmitApps",
  },
};

let rig: Rig;
test.afterEach(() => rig.remove());

for (const [kind, scheduler] of Object.entries(SCHEDULERS)) {
  test(`${kind} puts jobs where the console said, and a change replays them`, async ({ app, visit }) => {
    rig = new Rig(kind === "yunikorn" ? kind : "yarn");
    await app.start({ "queuewright.toml": scheduler.start(rig) });
    await app.api("admin", "PATCH", "/clusters/spark/health/settings", { interval_seconds: 1 });
    await expect.poll(async () => (await app.api("admin", "GET", "/clusters/spark")).live).toBeTruthy();
    const page = await visit("viewer", "/");

    for (const job of scheduler.jobs) {
      const [name, user, queue, expected] = job;
      await page.goto(
        `/clusters/spark/placement?${new URLSearchParams({ user, groups: scheduler.groups(user), queue, name })}`,
      );
      const said = page.getByRole("region", { name: "Live", exact: true }).getByRole("status");
      await expect(said.getByText(expected ?? "Rejected", { exact: true }), name).toBeVisible();
      expect(await scheduler.submit(rig, job), name).toBe(expected);
    }

    const edits = [{ op: "set", queue: "root.users", field: scheduler.opens, value: "etl-bot" }];
    const change = await app.propose("spark", "Close the users' queues", edits);
    const replayed = async () => (await app.api("viewer", "GET", `/changes/${change}/replay`)).applications;
    const rejected = {
      job: expect.objectContaining({ user: "analyst" }),
      before: "root.users.analyst",
      shift: "rejected",
    };
    await expect.poll(replayed, { timeout: 60_000 }).toContainEqual(expect.objectContaining(rejected));
    await page.goto(`/clusters/spark/changes/${change}`);
    await expect(page.getByRole("region", { name: "Where jobs would land" })).toContainText(/rejected.*analyst/s);
  });
}
