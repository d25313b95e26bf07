import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { QUEUES } from "../support/queues.ts";
import { Rig, YUNIKORN, yunikornEntry } from "../support/rig.ts";

let rig: Rig;

test.beforeEach(async ({ app }) => {
  rig = new Rig("yunikorn");
  rig.run("up", rig.write("queues.yaml", QUEUES));
  await app.start({ "queuewright.toml": yunikornEntry(rig) });
  await app.api("admin", "PATCH", "/clusters/spark/health/settings", { interval_seconds: 1 });
});

test.afterEach(() => rig.remove());

const liveQueue = async (path: string) => (await fetch(`${YUNIKORN}/ws/v1/partition/default/queue/${path}`)).json();

test("a queue is edited, approved, seen live and watched", async ({ visit }) => {
  rig.run("job", "nightly", "root.analytics.etl", "2", "8Gi");
  const editor = new Editor(await visit("editor", "/clusters/spark/queues"));
  await editor.open("root.analytics.etl");
  await expect(editor.row("root.analytics.etl")).toContainText("8 GiB");

  await test.step("a mistake is flagged while it is typed", async () => {
    await editor.field("Max memory").clear();
    await editor.field("Max memory").pressSequentially("800Gi");
    await expect(editor.problems).toContainText(/800 GiB.*100 GiB/s);
    await expect(editor.field("Max memory")).toBeFocused();
    await expect(editor.bar.getByRole("button", { name: "Review and submit" })).toBeDisabled();
    await editor.set("Max memory", "80 GiB");
    await expect(editor.problems).toBeHidden();
  });
  await editor.add("root.ml", "notebooks");
  await editor.set("Max CPU", "6");
  const change = await editor.submit("More room for ETL, and notebooks");
  await expect(editor.page.getByRole("button", { name: "Approve", exact: true })).toBeDisabled();

  const review = await visit("approver", change);
  await expect(review.getByRole("region", { name: "Edits" })).toContainText(/Max memory.*60 GiB.*80 GiB/s);
  await review.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(review.getByText("Verified", { exact: true })).toBeVisible({ timeout: 60_000 });

  await test.step("the scheduler has the new tree, and the ConfigMap its comments", async () => {
    expect((await liveQueue("root.analytics.etl")).maxResource.memory).toBe(80 * 2 ** 30);
    expect(await liveQueue("root.ml.notebooks")).toMatchObject({
      isManaged: true,
      status: "Active",
      maxResource: { vcore: 6000 },
    });
    const stored = rig.run("get-config");
    expect(stored.slice(0, QUEUES.length)).toBe(QUEUES.replace("60Gi # sized", "80Gi # sized"));
    expect(stored.slice(QUEUES.length)).toContain("- name: notebooks");
  });

  await review.getByRole("link", { name: "History" }).click();
  await expect(review.getByRole("row", { name: /More room for ETL/ })).toContainText(
    /Live.*editor.*approver.*Verified/s,
  );

  await test.step("health shows the outage", async () => {
    await review.getByRole("link", { name: "Health" }).click();
    const reachable = review.getByRole("group", { name: "Reachable", exact: true });
    await expect(reachable).toContainText("Healthy");
    rig.run("stop-scheduler");
    await expect(reachable).toContainText("Failing");
    await expect(review.getByRole("region", { name: "Incidents" })).toContainText(/Reachable.*Ongoing/s);
  });
});

test("the tree shows dynamic and draining queues", async ({ app, visit }) => {
  rig.run("job", "long", "root.ml.training");
  await expect.poll(async () => (await liveQueue("root.ml.training")).allocatedResource?.pods).toBe(1);
  const edits = [
    { op: "remove", queue: "root.ml.training" },
    { op: "set", queue: "", field: "placementrules.0.create", value: true },
    { op: "set", queue: "root.ml", field: "childtemplate.resources.max.memory", value: "12Gi" },
  ];
  const review = await visit(
    "approver",
    `/clusters/spark/changes/${await app.propose("spark", "Retire training", edits)}`,
  );
  await review.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(review.getByText("Live", { exact: true })).toBeVisible({ timeout: 60_000 });
  rig.run("job", "trial", "root.ml.scratch");

  const editor = new Editor(await visit("viewer", "/clusters/spark/queues"));
  await expect(editor.row("root.ml.training")).toContainText("draining");
  await expect(editor.row("root.ml.scratch")).toContainText("dynamic");
  await editor.open("root.ml.scratch");
  await expect(editor.inspector).toContainText("Made by a placement rule");
  await expect(editor.inspector).toContainText(/Max memory.*12 GiB.*From the template of root\.ml/s);
});
