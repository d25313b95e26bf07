import { expect, expectAccessible, makeLive, test } from "../support/fixtures.ts";
import { FILE_CLUSTER, QUEUES } from "../support/queues.ts";

const PAGE = "/clusters/staging/placement/constraints";

test.beforeEach(({ app }) => app.start(FILE_CLUSTER));

test("a constraint is built in the form, updated through review, and fetched", async ({ app, visit }) => {
  const page = await visit("editor", "/clusters/staging/placement");
  await page.getByRole("tab", { name: "Constraints" }).click();
  const [expression, submit] = [page.getByLabel("Expression"), page.getByRole("button", { name: "Submit for review" })];
  await expect(page.getByText("applications carry them")).toBeVisible();
  await page.getByRole("button", { name: "New constraint" }).click();
  await page.getByLabel("Name", { exact: true }).fill("broker");
  await page.getByLabel("Tag", { exact: true }).pressSequentially("broker");
  await page.getByLabel("Kind").selectOption("Beside");
  await expect(page.getByText("the first is never placed")).toBeVisible();
  await page.getByLabel("Kind").selectOption("Away from");
  await page.getByRole("button", { name: "Condition", exact: true }).click();
  const second = page.getByRole("group", { name: "Condition 2" });
  await second.getByLabel("Kind").selectOption("Attribute is");
  await second.getByLabel("Attribute").fill("disk");
  await second.getByLabel("Value").fill("ssd");
  await expect(expression).toHaveValue("and(notin,node,broker:disk=ssd)");
  await expectAccessible(page);
  await submit.click();
  await expect(page.getByRole("heading", { name: "Add constraint broker" })).toBeVisible();
  await makeLive(app, 1);
  const before = new Date().toISOString();

  await page.goto(PAGE);
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await expression.fill("and(notin,node,broker:in,node,broker)");
  await expect(page.getByText("No node can meet")).toBeVisible();
  await expect(submit).toBeDisabled();
  await expression.fill("cardinality,node,broker,0,2");
  await expect(page.getByLabel("Maximum")).toHaveValue("2");
  await expect(page.getByText("admits 3 broker containers on a node")).toBeVisible();
  await submit.click();
  await expect(page.getByRole("region", { name: "Edits" })).toContainText("Relaxation");

  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await expect(expression).toHaveValue("cardinality,node,broker,0,2");
  await expression.fill("broker(6),AND(CARDINALITY,NODE,broker,0,1:disk=ssd)");
  await page.getByRole("button", { name: "Take the part for broker" }).click();
  await page.getByRole("button", { name: "Normalise" }).click();
  await submit.click();
  await expect(page.getByText("version 2")).toBeVisible();

  const review = await visit("approver", "/clusters/staging/changes/2");
  await expect(review.getByRole("region", { name: "Edits" })).toContainText(
    "Newly passes, for example: disk is ssd, the node has 1 broker container of the same application.",
  );
  await expectAccessible(review);
  await review.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(review.getByText("Live", { exact: true })).toBeVisible();
  expect(app.read("queues.yaml")).toBe(QUEUES);

  const constraints = { queues: { "root.ml": { expression: "or(gpu=a100:gpu=h100)" } } };
  await app.api("editor", "POST", "/clusters/staging/changes", { title: "GPU nodes", base: 3, constraints });
  await makeLive(app, 3);
  await page.goto(PAGE);
  const fetched = page.getByRole("group", { name: "Fetched constraint" });
  await expect(fetched).toContainText('"maxSkew": 2');
  await page.getByRole("tab", { name: "YARN spec" }).click();
  await page.getByLabel("For queue").fill("root.ml.training");
  await expect(fetched).toHaveText("broker(1),and(disk=ssd:cardinality,node,broker,0,1:or(gpu=a100:gpu=h100))");
  await page.getByRole("tab", { name: "YARN Services" }).click();
  await expect(page.getByText("Refused. YARN Services have no or")).toBeVisible();
  await expect(page.getByText("its nodes are unknown")).toBeVisible();
  await expectAccessible(page);

  await page.goto(`${PAGE}?at=${before}`);
  await expect(page.getByText("Revision 2 was current on")).toBeVisible();
  await expect(page.getByRole("region", { name: "broker" })).toContainText("and(notin,node,broker:disk=ssd)");
  await page.getByRole("button", { name: "Back to now" }).click();
  await expect(page.getByRole("region", { name: "broker" })).toContainText("at most 1 broker container");
});
