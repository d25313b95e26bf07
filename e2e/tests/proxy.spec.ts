import { PASSWORD } from "../support/console.ts";
import { Editor } from "../support/editor.ts";
import { expect, test } from "../support/fixtures.ts";
import { startProxy } from "../support/proxy.ts";
import { FILE_CLUSTER } from "../support/queues.ts";

test.use({ ignoreHTTPSErrors: true });

test("everything stays under the prefix of a TLS proxy", async ({ app, visit }) => {
  const proxy = await startProxy(app, "/tools/queues");
  const clusters = `${FILE_CLUSTER["queuewright.toml"]}authors_may_approve = true\n`;
  await app.start({ ...FILE_CLUSTER, "queuewright.toml": `public_url = "${proxy.url}/"\n${clusters}` });
  await expect.poll(() => app.output).toContain(`${proxy.url}/welcome#`);
  const page = await visit(null, /\S+\/welcome#\S+/.exec(app.output)?.[0] ?? "");
  await page.getByLabel("User name").fill("operator");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Continue" }).click();

  await page.getByRole("link", { name: "Edit queues" }).click();
  expect(await page.context().cookies()).toMatchObject([
    { name: "__Secure-queuewright_session", path: "/tools/queues", secure: true, httpOnly: true, sameSite: "Lax" },
  ]);
  const editor = new Editor(page);
  await editor.add("root", "newcomers");
  await expect(page).toHaveURL(/\d\/tools\/queues\/clusters\/[^/]+\/queues\?queue=root.newcomers/);
  await page.reload();
  await editor.submit("Try it out");
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(page.getByText("Written, not confirmed", { exact: true })).toBeVisible();

  const links = page.getByRole("navigation", { name: "Main" }).getByRole("link");
  for (const link of await links.all()) {
    await link.click();
    await expect(link).toHaveAttribute("aria-current", "page");
    await expect(page.getByRole("heading", { level: 1 })).toBeAttached();
    await expect(page.locator('a[href^="/"]:not([href^="/tools/queues/"])')).toHaveCount(0);
  }

  await page.goto(proxy.url);
  await page.getByRole("button", { name: "Menu of operator" }).click();
  await page.getByRole("menuitem", { name: "Users" }).click();
  await page.getByRole("button", { name: "Invite" }).click();
  await page.getByLabel("User name").fill("team-lead");
  await page.getByRole("button", { name: "Create link" }).click();
  await expect(page.getByRole("group", { name: "One-time link" })).toContainText(`${proxy.url}/welcome#`);
  expect(proxy.strays).toEqual([]);

  // As through `kubectl port-forward`, which knows nothing of the prefix.
  const direct = await visit(null, "/users");
  await expect(direct.getByRole("heading", { name: "Sign in" })).toBeVisible();
  await expect(direct).toHaveURL(`${app.url}/tools/queues/users`);
});
