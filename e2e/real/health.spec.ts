import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { QUEUES, raiseEtl } from "../support/queues.ts";
import { Rig, YUNIKORN, yunikornEntry } from "../support/rig.ts";

let rig: Rig;

test.beforeEach(async ({ app }) => {
  rig = new Rig("yunikorn");
  rig.run("up", rig.write("queues.yaml", QUEUES));
  rig.run("job", "nightly", "root.analytics.etl", "2", "8Gi");
  await app.start({ "queuewright.toml": yunikornEntry(rig) });
});

test.afterEach(() => rig.remove());

test("both intervals are changed, and one timeline shows the change, an outage and its end", async ({ app, visit }) => {
  test.slow();
  const page = await visit("admin", "/clusters/spark/settings");
  const goTo = (name: string) => page.getByRole("navigation", { name: "Main" }).getByRole("link", { name }).click();
  const group = (name: string) => page.getByRole("group", { name, exact: true });
  const settings = page.getByRole("region", { name: "The scheduler's settings" });

  await test.step("the console's interval is saved at once", async () => {
    const polling = page.getByRole("region", { name: "The console's polling" });
    await polling.getByLabel("Poll every (seconds)").fill("1");
    await polling.getByRole("button", { name: "Save" }).click();
    await expect(page.getByText("It takes effect now.")).toBeVisible();
  });

  await test.step("the scheduler's goes through a review", async () => {
    await settings.getByLabel("Health check interval").fill("5");
    await expect(settings).toContainText("It must be a duration with its unit");
    await expect(settings.getByRole("button", { name: "Review and submit" })).toBeDisabled();
    await settings.getByLabel("Health check interval").fill("0s");
    await settings.getByRole("tab", { name: "Service" }).click();
    await expect(settings.getByLabel("Policy group")).not.toBeEditable();
    await settings.getByLabel("Cluster ID").fill("spark");
    await expectAccessible(page);
    await settings.getByRole("button", { name: "Review and submit" }).click();
    await page.getByLabel("Title").fill("Stop the checker");
    await page.getByRole("button", { name: "Submit for review" }).click();
    await expect(page.getByRole("region", { name: "Edits" })).toContainText(/health.checkInterval.*0s/s);

    await app.api("approver", "POST", "/changes/1/approve", { version: 1 });
    await expect(page.getByText("Partly verified")).toBeVisible({ timeout: 60_000 });
    const loaded = await (await fetch(`${YUNIKORN}/ws/v1/config`, { headers: { accept: "application/json" } })).json();
    expect(loaded.Extra["health.checkInterval"]).toBe("0s");
    await goTo("Settings");
    await settings.getByRole("tab", { name: "Service" }).click();
    await expect(settings).toContainText("Pending a restart");
  });

  await test.step("the timeline follows by itself", async () => {
    await goTo("Health");
    await expect(page.getByRole("link", { name: "every 1 s" })).toBeVisible();
    await expect(group("Failed nodes")).toContainText("Stale");
    await expect(group("Reachable")).toContainText("Healthy");
    const outage = page.getByRole("region", { name: "Incidents" }).getByRole("row", { name: /^Reachable/ });
    rig.run("stop-scheduler");
    await expect(group("Reachable")).toContainText("Failing");
    await expect(outage).toContainText(/Ongoing.*Cannot reach the scheduler/s);
    rig.run("start-scheduler");
    await expect(group("Reachable")).toContainText("Healthy");
    await expect(outage).not.toContainText("Ongoing");
    await expect(group("Scheduler starts").getByRole("link")).toHaveCount(2);

    await outage.getByRole("link").click();
    await expect(page.getByRole("tab", { name: "Choose" })).toHaveAttribute("aria-selected", "true");
    await page.getByRole("button", { name: "Show", exact: true }).click();
    await expect(group("Reachable").getByRole("img", { name: /^Failed for/ })).toBeVisible();
    await expectAccessible(page);
    await group("Changes applied")
      .getByRole("link", { name: /^Stop the checker: Live/ })
      .click();
    await expect(page.getByRole("heading", { level: 1, name: "Stop the checker" })).toBeVisible();
  });

  await test.step("after the restart nothing is pending", async () => {
    await goTo("Settings");
    await settings.getByRole("tab", { name: "Service" }).click();
    await expect(settings.getByLabel("Cluster ID")).toHaveValue("spark");
    await expect(settings).not.toContainText("Pending a restart");
  });

  await test.step("a queue's use is drawn in the inspector, and for the approver", async () => {
    await goTo("Queues");
    await new Editor(page).open("root.analytics.etl", "Use");
    await expect(group("Use of root.analytics.etl")).toContainText(/Peak 8 GiB.*Max 60 GiB/s);
    await expectAccessible(page);
    await page.goto(`/clusters/spark/changes/${await app.propose("spark", "Raise ETL", [raiseEtl("80Gi")])}`);
    await expect(group("Use of root.analytics.etl")).toContainText(/Peak 8 GiB.*Max 80 GiB/s);
  });
});
