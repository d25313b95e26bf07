import type { Route } from "@playwright/test";
import { expect, expectAccessible, makeLive, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES, raiseEtl } from "../support/queues.ts";

test.beforeEach(({ app }) => app.start(FILE_CLUSTER));

const PAGES = {
  "/": "Overview",
  "/add-cluster": "Add a cluster",
  "/account": "Password and tokens",
  "/users": "Users",
  "/audit": "Audit log",
  "/webhooks": "Webhooks",
  "/clusters/staging/changes?show=all": "Changes",
  "/clusters/staging/history": "History",
  "/clusters/staging/history/2": "Revision 2: Raise ETL",
  "/clusters/staging/health": "Health",
  "/clusters/staging/settings": "Settings",
  "/clusters/nowhere/queues": "Not found",
};

test("every page opens by its address, and is accessible in both themes", async ({ app, visit }) => {
  test.slow();
  await makeLive(app, await app.propose("staging", "Raise ETL", [raiseEtl("80Gi")]));
  const page = await visit("admin", "/");
  for (const [path, name] of Object.entries(PAGES)) {
    await page.goto(path);
    await expect(page.getByRole("heading", { level: 1, name })).toBeVisible();
    await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await expectAccessible(page);
  }
});

test("the chosen theme outlives a reload", async ({ visit }) => {
  const page = await visit("viewer", "/");
  await page.getByRole("button", { name: "Menu of viewer" }).click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

test("the entry for a plain file adds a cluster without a restart", async ({ app, visit }) => {
  const page = await visit("admin", "/add-cluster");
  await page.getByRole("tab", { name: "A plain file" }).click();
  const entry = await page.getByRole("group", { name: "Entry for queuewright.toml" }).innerText();
  app.write("queuewright.toml", entry.replace("staging", "second").replace("/etc/queues", app.folder));
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("region", { name: "second" })).toContainText("Revision 1", { timeout: 30_000 });
});

test("a page says when the server is gone, and recovers by itself", async ({ app, visit }) => {
  const page = await visit("viewer", "/");
  await expect(page.getByRole("region", { name: "staging" })).toBeVisible();
  await app.stop();
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByText("Could not load")).toBeVisible();
  await app.start();
  await expect(page.getByRole("row", { name: /Imported/ })).toBeVisible();
});

test("the page says so while the program loads, and if it cannot be loaded", async ({ visit }) => {
  const page = await visit(null, "/healthz");
  const asked = new Promise<Route>((resolve) => page.route("**/app.wasm", resolve, { times: 1 }));
  await page.goto("/", { waitUntil: "commit" });
  await expect(page.getByRole("status")).toHaveText(/Queuewright is loading/);
  await (await asked).abort();
  await expect(page.getByRole("status")).toHaveText(/could not start/);
  await page.reload();
  await expect(page.getByLabel("User name")).toBeVisible();
  await expect(page.getByText("Queuewright is loading")).toHaveCount(0);
});

test("a cluster that cannot be read says why, and its editor opens once it can", async ({ app, visit }) => {
  app.write("queuewright.toml", '[clusters.late]\nscheduler = "yunikorn"\nfile = "late.yaml"\n');
  const page = await visit("editor", "/");
  await expect(page.getByRole("region", { name: "late" })).toContainText(/Failing\s*Configuration readable/, {
    timeout: 30_000,
  });
  await page.getByRole("link", { name: "Edit queues" }).click();
  await expect(page.getByText("Could not load the queues")).toBeVisible();
  app.write("late.yaml", QUEUES);
  await expect(page.getByRole("tree")).toBeVisible({ timeout: 30_000 });
});

test("a page that is left asks for nothing more", async ({ visit }) => {
  const page = await visit("editor", "/clusters/staging/history");
  const revision = page.getByRole("table").getByRole("link").first();
  await revision.waitFor();
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  await revision.click();
  await expect(page.getByRole("group", { name: "Text diff" })).toBeVisible();
  await page.getByRole("link", { name: "Health", exact: true }).click();
  await expect(page.getByRole("region", { name: "Checks" })).toBeVisible();
  const ofRevisions = asked.flatMap((url) => /\/revisions.*/.exec(url) ?? []).map((path) => path.replace(/&$/, ""));
  expect(ofRevisions).toEqual(["/revisions/1?tree=true", "/revisions?limit=500"]);
});
