import type { Page } from "@playwright/test";
import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { Rig } from "../support/rig.ts";

let rig: Rig;

test.beforeEach(() => {
  rig = new Rig("yarn");
});

test.afterEach(() => rig.remove());

const entry = (scheduler: string) =>
  `[clusters.hadoop]\nscheduler = "${scheduler}"\nurls = ["http://127.0.0.1:8088"]\nuser = "yarn"\n`;
const schedulerInfo = () => JSON.parse(rig.run("api", "GET", "scheduler")).scheduler.schedulerInfo;

async function approve(page: Page, change: string) {
  await page.goto(change);
  await page.getByRole("button", { name: "Approve", exact: true }).click();
}

const expectLive = (page: Page) => expect(page.getByText("Live", { exact: true })).toBeVisible({ timeout: 90_000 });

async function addAndResize(editor: Editor, label: string, share: string, etl: string) {
  await editor.open("root");
  await editor.inspector.getByRole("button", { name: "Add queue" }).click();
  await editor.dialog.getByLabel("Name").fill("ml");
  await editor.dialog.getByLabel(label, { exact: true }).fill(share);
  await editor.confirm("Add queue");
  await editor.set("Share of etl", etl);
  return editor.submit("Make room for ML");
}

async function deleteEtl(editor: Editor) {
  await editor.page.goto("/clusters/hadoop/queues");
  await editor.open("root.etl");
  await editor.action("Delete");
  await editor.confirm("Delete");
  return editor.submit("Retire ETL");
}

test("Capacity: a queue is added, one resized, and one deleted while an application runs in it", async ({
  app,
  visit,
}) => {
  const keys = { queues: "default,etl", "default.capacity": 50, "etl.capacity": 50, "etl.user-limit-factor": 2 };
  const properties = Object.entries(keys).map(
    ([key, value]) => `<property><name>yarn.scheduler.capacity.root.${key}</name><value>${value}</value></property>\n`,
  );
  rig.run("up", "capacity", rig.write("queues.xml", `<configuration>\n${properties.join("")}</configuration>\n`));
  await app.start({ "queuewright.toml": entry("capacity") });
  const live = (field: string) =>
    Object.fromEntries(
      schedulerInfo().queues.queue.map((queue: Record<string, string>) => [queue.queueName, queue[field]]),
    );
  const [editor, review] = [new Editor(await visit("editor", "/clusters/hadoop/queues")), await visit("approver", "/")];

  await approve(review, await addAndResize(editor, "Capacity", "25", "50"));
  await expectLive(review);
  expect(live("absoluteCapacity")).toEqual({ default: expect.closeTo(30), etl: 50, ml: expect.closeTo(20) });

  rig.run("job", "nightly", "root.etl");
  const retirement = await deleteEtl(editor);
  await review.goto(retirement);
  await expect(review.getByRole("region", { name: "Apply plan" })).toContainText(/Stop.*Wait/s);
  await approve(review, retirement);
  await expect(review.getByText("Waiting", { exact: true })).toBeVisible({ timeout: 60_000 });
  expect(live("state")).toEqual({ default: "RUNNING", etl: "DRAINING", ml: "RUNNING" });

  rig.run("finish", "nightly");
  await expectLive(review);
  expect(Object.keys(live("state")).sort()).toEqual(["default", "ml"]);
});

test("Fair: a queue is added, one resized and one deleted", async ({ app, visit }) => {
  const allocations = `<allocations>
  <!-- Whatever names no queue. -->
  <queue name="default"><weight>1</weight></queue>
  <queue name="etl"><weight>1</weight></queue>
</allocations>
`;
  rig.run("up", "fair", rig.write("queues.xml", allocations));
  await app.start({ "queuewright.toml": `${entry("fair")}file = "${rig.folder}/rm1/fair-scheduler.xml"\n` });
  type Queue = { queueName: string; steadyFairResources: { memory: number } };
  const gibibytes = () =>
    Object.fromEntries(
      schedulerInfo().rootQueue.childQueues.queue.map((queue: Queue) => [
        queue.queueName,
        Math.round(queue.steadyFairResources.memory / 1024),
      ]),
    );
  const [editor, review] = [new Editor(await visit("editor", "/clusters/hadoop/queues")), await visit("approver", "/")];

  await approve(review, await addAndResize(editor, "Weight", "1", "2"));
  await expectLive(review);
  expect(gibibytes()).toEqual({ "root.default": 25, "root.etl": 50, "root.ml": 25 });

  await approve(review, await deleteEtl(editor));
  await expectLive(review);
  await expect.poll(() => Object.keys(gibibytes()).sort(), { timeout: 30_000 }).toEqual(["root.default", "root.ml"]);
  expect((await app.api("viewer", "GET", "/clusters/hadoop/config")).text).toContain(
    "<!-- Whatever names no queue. -->",
  );
});
