import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES } from "../support/queues.ts";

test("a change meets the policy: owners, impact, apply by hand, a pause, and an override to undo it", async ({
  app,
  visit,
}) => {
  test.slow();
  await app.start({
    ...FILE_CLUSTER,
    "queuewright.toml": `${FILE_CLUSTER["queuewright.toml"]}emergency_override = true\n`,
  });
  app.user("approver");
  const admin = await visit("admin", "/users");
  const dialog = admin.getByRole("dialog");

  await test.step("an admin sets groups and the policy, and pauses", async () => {
    await admin.getByRole("button", { name: "Actions for approver" }).click();
    await admin.getByRole("menuitem", { name: "Groups…" }).click();
    await dialog.getByRole("textbox", { name: "Groups" }).fill("etl-leads");
    await dialog.getByRole("button", { name: "Save" }).click();
    await expect(admin.getByRole("cell", { name: "etl-leads" })).toBeVisible();

    await admin.goto("/clusters/staging/settings");
    const policy = admin.getByRole("region", { name: "Review policy" });
    await policy.getByLabel("Approvals", { exact: true }).fill("0");
    await policy.getByRole("button", { name: "Save policy" }).click();
    await expect(policy.getByRole("alert")).toContainText("cannot be below 1");
    await policy.getByLabel("Approvals", { exact: true }).fill("1");
    await policy.getByLabel("Apply by hand").check();
    await policy.getByRole("button", { name: "Add owners" }).click();
    await policy.getByLabel("Queue", { exact: true }).fill("root.analytics.etl");
    await policy.getByLabel("Groups").fill("etl-leads");
    await policy.getByRole("button", { name: "Add freeze" }).click();
    await policy.getByLabel("Reason").fill("Migration");
    await policy.getByLabel("Repeats").selectOption("Once");
    await policy.getByLabel("From").fill("2999-01-01T00:00");
    await policy.getByLabel("Until", { exact: true }).fill("2999-02-01T00:00");
    await policy.getByRole("button", { name: "Save policy" }).click();
    await expect(admin.getByText("It holds for open changes too.")).toBeVisible();
    await expectAccessible(admin);
    await admin.getByRole("button", { name: "Pause all applies" }).click();
    await dialog.getByLabel("Reason").fill("Storage outage");
    await dialog.getByRole("button", { name: "Pause" }).click();
    await expect(admin.getByRole("button", { name: "Resume applies" })).toBeVisible();
  });

  const editor = new Editor(await visit("editor", "/clusters/staging/queues"));
  await editor.open("root.analytics.etl");
  await editor.set("Max memory", "50Gi");
  await editor.bar.getByRole("button", { name: "Review and submit" }).click();
  const submission = editor.page.getByRole("dialog");
  await expect(submission.getByRole("region", { name: "Impact" })).toContainText("memory 60 GiB → 50 GiB");
  await submission.getByLabel("Undo at").fill("2998-01-01T09:00");
  await submission.getByRole("button", { name: "Submit for review" }).click();
  await expect(editor.page.getByRole("region", { name: "Timing" })).toContainText(/Expires.*2998/);

  await test.step("an owner approves and applies it", async () => {
    const page = await visit("approver", "/clusters/staging/changes/1");
    await expect(page.getByRole("region", { name: "Impact" })).toContainText("The maximum is lower");
    await expect(page.getByText("Needs an owner of root.analytics.etl: anyone in etl-leads")).toBeVisible();
    await page.getByRole("button", { name: "Approve", exact: true }).click();
    await page.getByRole("button", { name: "Apply", exact: true }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Apply" }).click();
    await expect(page.getByRole("region", { name: "Discussion" })).toContainText("Storage outage");
    await expectAccessible(page);
    expect(app.read("queues.yaml")).toBe(QUEUES);
    await admin.getByRole("button", { name: "Resume applies" }).click();
    await expect.poll(() => app.read("queues.yaml")).toBe(QUEUES.replace("60Gi", "50Gi"));
  });

  await test.step("the queue's history leads to the change, which is undone in an emergency", async () => {
    await admin.goto("/clusters/staging/queues?queue=root.analytics.etl&tab=History");
    await expect(admin.getByRole("tabpanel", { name: "History" })).toContainText(/by editor.*60 GiB.*50 GiB/s);
    await admin.getByRole("tabpanel", { name: "History" }).getByRole("link").click();
    await admin.getByRole("button", { name: "Undo" }).click();
    await dialog.getByRole("button", { name: "Submit for review" }).click();
    await admin.getByRole("button", { name: "Emergency override" }).click();
    await dialog.getByLabel("Reason").fill("=Payroll is stuck");
    await dialog.getByRole("button", { name: "Emergency override" }).click();
    await expect(admin.getByText("Live", { exact: true })).toBeVisible();
    expect(app.read("queues.yaml")).toBe(QUEUES);
  });

  await admin.goto("/audit");
  await admin.getByLabel("What").selectOption("Emergency overrides");
  await expect(admin.getByRole("row")).toHaveText([/Detail/, /admin.*Emergency override.*Payroll is stuck/s]);
  const download = admin.waitForEvent("download");
  await admin.getByRole("link", { name: "Export CSV" }).click();
  const csv = Buffer.concat(await (await (await download).createReadStream()).toArray()).toString();
  expect(csv.trim().split("\n")).toEqual([expect.stringContaining("detail"), expect.stringContaining(`"'=Payroll`)]);
});
