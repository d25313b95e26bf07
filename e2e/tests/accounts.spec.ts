import type { Page } from "@playwright/test";
import { PASSWORD } from "../support/console.ts";
import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { FILE_CLUSTER } from "../support/queues.ts";

async function signIn(page: Page, name: string, password: string) {
  await page.getByLabel("User name").fill(name);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("one person goes from the printed link to a live change", async ({ app, visit }) => {
  await app.start();
  await expect.poll(() => app.output).toContain("/welcome#");
  const link = /\S+\/welcome#\S+/.exec(app.output)?.[0] ?? "";
  const page = await visit(null, link);
  await page.getByLabel("User name").fill("operator");
  await page.getByLabel("Password").fill(PASSWORD);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Continue" }).click();

  await page.getByRole("region", { name: "sample", exact: true }).getByRole("link", { name: "Edit queues" }).click();
  const editor = new Editor(page);
  await expect(editor.bar).toContainText("No problems");
  await editor.add("root", "newcomers");
  await editor.submit("Try it out");
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(page.getByText("Written, not confirmed", { exact: true })).toBeVisible();

  const second = await visit(null, link);
  await expect(second.getByRole("alert")).toBeVisible();
  await expect(second.getByLabel("Password")).toBeHidden();
});

test("an admin invites someone, who joins with that role", async ({ app, visit }) => {
  await app.start(FILE_CLUSTER);
  const admin = await visit("admin", "/users");
  await admin.getByRole("button", { name: "Invite" }).click();
  await admin.getByLabel("User name").fill("team-lead");
  await admin.getByRole("dialog").getByLabel("Role").selectOption("viewer");
  await admin.getByRole("button", { name: "Create link" }).click();
  const link = await admin.getByRole("group", { name: "One-time link" }).innerText();
  await admin.getByRole("button", { name: "Close" }).click();

  const lead = await visit(null, link);
  await lead.getByLabel("Password").fill(PASSWORD);
  await lead.getByRole("button", { name: "Continue" }).click();
  await lead.getByRole("link", { name: "Edit queues" }).click();
  const submit = new Editor(lead).bar.getByRole("button", { name: "Review and submit" });
  await expect(submit).toHaveAttribute("title", /editor role/);

  await admin.getByLabel("Role of team-lead").selectOption("editor");
  await expect(submit).toHaveAttribute("title", /nothing to submit/);
  await admin.getByLabel("Role of admin").selectOption("viewer");
  await expect(admin.getByLabel("Role of admin")).toHaveValue("admin");

  await admin.getByRole("button", { name: "Actions for team-lead" }).click();
  await admin.getByRole("menuitem", { name: "Disable" }).click();
  await expect(lead.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("a password is changed in the browser, and reset from the command line", async ({ app, visit }) => {
  await app.start(FILE_CLUSTER);
  const page = await visit("editor", "/account");
  await page.getByLabel("Current password").fill("not the password");
  await page.getByLabel("New password").fill("a second password");
  await page.getByRole("button", { name: "Change password" }).click();
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByRole("button", { name: "Change password" }).click();
  await expect(page.getByText("Your password is changed")).toBeVisible();

  await page.getByRole("button", { name: "Menu of editor" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await signIn(page, "editor", PASSWORD);
  await expect(page.getByRole("alert")).toBeVisible();
  app.command(["user", "password", "editor", "--password-stdin"], "a third password");
  await signIn(page, "editor", "a third password");
  await expect(page.getByRole("heading", { name: "Password and tokens" })).toBeVisible();
});

test("a token works until it is revoked", async ({ app, visit }) => {
  await app.start(FILE_CLUSTER);
  const page = await visit("viewer", "/account");
  await page.getByRole("button", { name: "New token" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("reports");
  await page.getByRole("button", { name: "Create token" }).click();
  const headers = { authorization: `Bearer ${await page.getByRole("group", { name: "Token" }).innerText()}` };
  const status = async () => (await fetch(`${app.url}/api/v1/clusters`, { headers })).status;
  expect(await status()).toBe(200);
  await page.getByRole("button", { name: "Close" }).click();
  await page
    .getByRole("row", { name: /reports/ })
    .getByRole("button", { name: "Revoke" })
    .click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect.poll(status).toBe(401);
});
