import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { PLACED } from "../support/placement.ts";

test("a job is explained, saved as an example, and broken by a draft", async ({ app, visit }) => {
  await app.start({
    "queuewright.toml": '[clusters.main]\nscheduler = "yunikorn"\nfile = "queues.yaml"\n',
    "queues.yaml": PLACED.yunikorn,
  });
  const page = await visit("editor", "/clusters/main/placement");
  const region = (name: string) => page.getByRole("region", { name, exact: true });

  await test.step("a new queue comes with its template's limits", async () => {
    await page.getByLabel("User", { exact: true }).pressSequentially("analyst");
    await expect(region("Live").getByRole("status")).toHaveText(/root.users.analyst.*new queue/);
    await expect(region("Live")).toContainText(/max memory.*4 GiB from root.users/s);
    await expect(region("Rules, in order").getByRole("row", { name: /fixed/ })).toContainText("passed");
  });

  await test.step("the question survives a reload", async () => {
    await page.getByLabel("Groups").fill("ml");
    await page.getByLabel("Groups").press("Enter");
    await expect(page).toHaveURL(/groups=ml/);
    await page.reload();
    await expect(region("Live").getByRole("status")).toHaveText("root.ml.training");
    await page.getByRole("button", { name: "Save as example" }).click();
    await expect(region("Saved examples")).toContainText(/analyst, in group ml.*root.ml.training.*holds/s);
  });

  await test.step("a user's queues, and a smaller cluster", async () => {
    await page.getByRole("tab", { name: "A user's queues" }).click();
    await expect(page.getByRole("row", { name: /root.ml.training/ })).toContainText(
      /submitacl of root.ml.*each user: 5 running applications/s,
    );
    await expect(page.getByRole("row", { name: /root.etl/ })).toBeHidden();
    await expectAccessible(page);
    await page.getByRole("tab", { name: "Another cluster size" }).click();
    await page.getByLabel("Cluster memory in GiB").fill("0.5");
    await page.getByLabel("Cluster cores").fill("8");
    await expect(page.getByRole("row", { name: /root.etl/ })).toContainText(/too small.*at most 512 MiB/s);
  });

  await test.step("the editor shows where queues are created, and who has access", async () => {
    await page.getByRole("link", { name: "Queues", exact: true }).click();
    const editor = new Editor(page);
    await expect(editor.row("root.users").getByRole("img", { name: "Rule 3 can create queues here." })).toBeVisible();
    await editor.open("root.ml.training");
    await page.getByRole("tab", { name: "Access" }).click();
    await expect(region("Who can submit")).toContainText(/group ml through submitacl of root.ml.*group platform/s);
    await expect(region("Who can administer")).not.toContainText("group ml");
    await expectAccessible(page);
  });

  const edits = [{ op: "set", queue: "root.ml", field: "submitacl", value: " research" }];
  await app.api("editor", "PUT", "/clusters/main/draft", { base: 1, edits, serial: 0, window: "script" });
  await page.goto("/clusters/main/placement");
  await expect(region("Saved examples")).toContainText(/holds.*broken root.users.analyst/s);
  await page.getByRole("button", { name: "Explain" }).click();
  await expect(region("Live").getByRole("status")).toHaveText("root.ml.training");
  await expect(region("My draft")).toContainText("No access list on root.ml.training or above it admits analyst");
  await expectAccessible(page);

  const review = await visit("approver", `/clusters/main/changes/${await app.propose("main", "Research only", edits)}`);
  const replay = review.getByRole("region", { name: "Where jobs would land" });
  await expect(replay.getByRole("alert")).toHaveText("This change breaks 1 saved example.");
  await expect(replay.getByRole("row", { name: /analyst/ })).toContainText(/root.ml.training.*root.users.analyst/s);
  await expectAccessible(review);
});
