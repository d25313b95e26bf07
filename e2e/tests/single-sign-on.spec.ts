import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../support/fixtures.ts";
import { CLIENT_SECRET, type People, startProvider } from "../support/provider.ts";
import { startProxy } from "../support/proxy.ts";
import { FILE_CLUSTER, raiseEtl } from "../support/queues.ts";

test.use({ ignoreHTTPSErrors: true });

async function signInAs(page: Page, subject: string) {
  await page.getByRole("button", { name: "Continue with Example ID" }).click();
  await page.getByLabel("Subject").fill(subject);
  await page.keyboard.press("Enter");
}

test("groups at the provider decide who gets in, as what, and which queues they own", async ({ app, visit }) => {
  const people: People = {
    "1": { preferred_username: "etl-lead", groups: ["staff", "etl-team"] },
    "2": { preferred_username: "visitor", groups: ["guests"] },
    "3": { preferred_username: "Editor", groups: ["staff"] },
  };
  const { url, strays } = await startProxy(app, "/queues", { strip: true });
  const settings = `public_url = "${url}"
${FILE_CLUSTER["queuewright.toml"]}
[oidc]
issuer = "${await startProvider(url, people)}"
client_id = "queuewright"
client_secret_file = "client-secret"
label = "Example ID"
roles = { staff = "editor" }
cluster_roles.staging = { etl-team = "approver" }
`;
  await app.start({ ...FILE_CLUSTER, "queuewright.toml": settings, "client-secret": `${CLIENT_SECRET}\n` });
  const owners = [{ queue: "root.analytics", groups: ["etl-team"] }];
  await app.api("admin", "PUT", "/clusters/staging/policy", { owners });
  const change = await app.propose("staging", "More for etl", [raiseEtl("90Gi")]);

  const address = `${url}/clusters/staging/changes/${change}`;
  const lead = await visit(null, address);
  await expect(lead.getByRole("button", { name: "Continue with Example ID" })).toBeVisible();
  await expectAccessible(lead);
  await signInAs(lead, "1");
  await expect(lead).toHaveURL(address);
  await lead.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(lead.getByText("Written, not confirmed", { exact: true })).toBeVisible();

  await test.step("others are turned away, whatever they are called", async () => {
    const refusals = { "2": "no group that has a role", "3": "already an account named", "4": "access_denied" };
    for (const [subject, reason] of Object.entries(refusals)) {
      const page = await visit(null, url);
      await signInAs(page, subject);
      await expect(page.getByRole("alert")).toContainText(reason);
    }
  });

  await test.step("a one-time link moves an account over to the provider", async () => {
    const page = await visit(null, url + app.command(["user", "password", "editor"]));
    await signInAs(page, "3");
    await page.getByRole("button", { name: "Menu of editor" }).click();
    await page.getByRole("menuitem", { name: "Password and tokens" }).click();
    await expect(page.getByText("You sign in through single sign-on")).toBeVisible();
  });

  await test.step("taking the role from the group signs its members out", async () => {
    app.write("queuewright.toml", settings.replace("staff =", "platform =").replace("etl-team =", "ml-team ="));
    await expect(lead.getByRole("heading", { name: "Sign in" })).toBeVisible();
  });
  expect(strays).toEqual([]);
  expect(app.output).not.toContain(CLIENT_SECRET);
});
