// What every browser test gets: a console, and a signed-in page for each role.
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { Console, PASSWORD, type Role } from "./console.ts";

interface Fixtures {
  app: Console;
  /** A page in a browser of its own, signed in unless `role` is null. */
  visit: (role: Role | null, path: string) => Promise<Page>;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  app: async ({}, use) => {
    const app = new Console();
    await use(app);
    await app.remove();
  },

  visit: async ({ app, browser }, use) => {
    const [pages, faults]: [Page[], string[]] = [[], []];
    await use(async (role, path) => {
      const page = await (await browser.newContext({ baseURL: app.url })).newPage();
      pages.push(page);
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => {
        // Refused requests are part of the tests; panics and policy violations are not.
        if (message.type() === "error" && !/^(Failed to load resource|TypeError: Failed to fetch)/.test(message.text()))
          faults.push(message.text());
      });
      if (role) {
        app.user(role);
        await expect(
          await page.request.post(`${app.url}/api/v1/session`, { data: { name: role, password: PASSWORD } }),
        ).toBeOK();
      }
      await page.goto(path);
      return page;
    });
    for (const page of pages) await page.context().close();
    expect(faults).toEqual([]);
  },
});

export { expect };

export async function expectAccessible(page: Page) {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await new AxeBuilder({ page }).analyze();
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${colorScheme} ${id}: ${node.html} ${node.failureSummary}`),
      ),
    ).toEqual([]);
  }
}

/** Approves through the API, and waits until the change is live. */
export async function makeLive(app: Console, change: number) {
  const get = () => app.api("approver", "GET", `/changes/${change}`);
  await app.api("approver", "POST", `/changes/${change}/approve`, { version: (await get()).version });
  await expect.poll(async () => (await get()).state, { timeout: 60_000 }).toBe("live");
}
