import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, makeLive, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES, raiseEtl } from "../support/queues.ts";

test.beforeEach(({ app }) => app.start(FILE_CLUSTER));

test("a change is approved by someone else, and written with its comments", async ({ app, visit }) => {
  const change = `/clusters/staging/changes/${await app.propose("staging", "Raise ETL", [raiseEtl("80Gi")], "admin")}`;
  for (const role of ["admin", "viewer"] as const) {
    await expect((await visit(role, change)).getByRole("button", { name: "Approve", exact: true })).toBeDisabled();
  }
  const page = await visit("approver", "/");
  await page
    .getByRole("row", { name: /Your review/ })
    .getByRole("link", { name: "Raise ETL" })
    .click();
  await expect(page.getByRole("group", { name: "Text diff" })).toContainText(
    "memory: 80Gi # sized for the nightly load",
  );
  await page.getByLabel("Add a comment").fill("<img src=x onerror=alert(1)> looks right");
  await page.getByRole("button", { name: "Comment" }).click();
  await expect(page.getByRole("listitem").getByText("<img src=x onerror=alert(1)> looks right")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
  // Sooner than the bar's own next poll would mend it.
  await expect(page.getByRole("link", { name: /^Changes/ })).toHaveText("Changes", { timeout: 2000 });
  expect(app.read("queues.yaml")).toBe(QUEUES.replace("60Gi", "80Gi"));
});

test("editing a change voids its approvals", async ({ app, visit }) => {
  app.write("queuewright.toml", `${FILE_CLUSTER["queuewright.toml"]}approvals = 2\n`);
  await expect.poll(async () => (await app.api("viewer", "GET", "/clusters/staging")).policy.approvals).toBe(2);
  const id = await app.propose("staging", "Raise ETL", [raiseEtl("80Gi")]);
  await app.api("approver", "POST", `/changes/${id}/approve`, { version: 1 });

  const editor = new Editor(await visit("editor", `/clusters/staging/changes/${id}`));
  const review = editor.page.getByRole("region", { name: "Review", exact: true });
  await expect(review).toContainText("Needs 1 more approval");
  await review.getByRole("button", { name: "Edit" }).click();
  await editor.open("root.analytics.etl");
  await expect(editor.field("Max memory")).toHaveValue("80Gi");
  await editor.set("Max memory", "90Gi");
  await editor.submit("Raise ETL further");
  await expect(review).toContainText("Needs 2 more approvals");
});

test("a rejected change is closed with its reason", async ({ app, visit }) => {
  const page = await visit(
    "approver",
    `/clusters/staging/changes/${await app.propose("staging", "Raise ETL", [raiseEtl("80Gi")])}`,
  );
  await page.getByRole("button", { name: "Reject" }).click();
  await page.getByRole("dialog").getByLabel("Comment").fill("Not this quarter");
  await page.getByRole("dialog").getByRole("button", { name: "Reject" }).click();
  await expect(page.getByRole("region", { name: "Discussion" })).toContainText(
    /approver rejected it.*Not this quarter/s,
  );
  expect(app.read("queues.yaml")).toBe(QUEUES);
});

test("an old revision is compared and proposed again", async ({ app, visit }) => {
  await makeLive(app, await app.propose("staging", "Raise ETL", [raiseEtl("80Gi")]));
  const page = await visit("editor", "/clusters/staging/history");
  await expect(page.getByRole("row", { name: /Raise ETL/ })).toContainText(/Live.*editor.*approver/s);
  await page.getByRole("row").last().getByRole("link").click();
  await page.getByLabel("Compare with").selectOption("2");
  await expect(page.getByRole("region", { name: "From revision 2 to 1" })).toContainText(/80 GiB.*60 GiB/s);
  await page.getByRole("link", { name: "Open in the editor" }).click();
  await expect(new Editor(page).bar).toContainText("1 edit");
  await page.goto("/clusters/staging/history/1");
  await page.getByRole("button", { name: "Propose again" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Submit for review" }).click();
  await expect(page.getByRole("heading", { name: "Go back to revision 1" })).toBeVisible();
  await makeLive(app, 2);
  expect(app.read("queues.yaml")).toBe(QUEUES);
});

for (const [decision, memory] of [
  ["Adopt", "70Gi"],
  ["Revert", "60Gi"],
]) {
  test(`an outside edit shows as drift: ${decision}`, async ({ app, visit }) => {
    app.write("queues.yaml", QUEUES.replace("60Gi", "70Gi"));
    await app.api("admin", "PATCH", "/clusters/staging/health/settings", { interval_seconds: 1 });
    const page = await visit("approver", "/");
    await page.getByRole("link", { name: "Drifted" }).click();
    await expect(page.getByRole("region", { name: "The outside edit" })).toContainText(/60 GiB.*70 GiB/s);
    await expectAccessible(page);
    await page.getByRole("button", { name: decision }).click();
    await page.getByRole("dialog").getByRole("button", { name: decision }).click();
    await expect(page.getByText("Live", { exact: true })).toBeVisible();
    expect(app.read("queues.yaml")).toBe(QUEUES.replace("60Gi", memory));
    expect((await app.api("viewer", "GET", "/clusters/staging/config")).text).toBe(app.read("queues.yaml"));
  });
}
