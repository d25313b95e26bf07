// Moving queues from one scheduler to another, and through the unified format.
import { Editor } from "../support/editor.ts";
import { expect, expectAccessible, makeLive, test } from "../support/fixtures.ts";

const FAIR = `<allocations>
  <queue name="Analytics">
    <weight>3</weight>
    <maxResources>90%</maxResources>
    <maxAMShare>0.2</maxAMShare>
    <aclSubmitApps> data.science</aclSubmitApps>
  </queue>
  <queue name="users" type="parent"/>
  <queuePlacementPolicy>
    <rule name="specified" create="false"/>
    <rule name="nestedUserQueue"><rule name="default" queue="users"/></rule>
  </queuePlacementPolicy>
</allocations>`;

const FILES = {
  "fair-scheduler.xml": FAIR,
  "queues.yaml": "partitions:\n  - name: default\n    queues:\n      - name: root\n        submitacl: '*'\n",
  "queuewright.toml": `[clusters.hadoop]
scheduler = "fair"
file = "fair-scheduler.xml"

[clusters.spark]
scheduler = "yunikorn"
file = "queues.yaml"
`,
};

test("a Fair cluster moves to YuniKorn through its report and a review", async ({ app, visit }) => {
  await app.start(FILES);
  const page = await visit("editor", "/clusters/hadoop/queues");
  const editor = new Editor(page);
  const { dialog } = editor;
  await page.getByRole("button", { name: "File", exact: true }).click();
  await page.getByRole("menuitem", { name: "Convert for spark" }).click();
  await editor.confirm("Cancel");
  await expect(page).toHaveURL("/clusters/spark/queues");
  await page.getByRole("button", { name: "File", exact: true }).click();
  await page.getByRole("menuitem", { name: "Convert from another cluster" }).click();
  await dialog.getByRole("button", { name: "Show the report" }).click();

  await expect(dialog.getByText("needs the cluster's size")).toBeVisible();
  await expect(dialog.getByRole("button", { name: "Open as my draft" })).toBeDisabled();
  await dialog.getByLabel("Cluster memory in GiB").fill("400");
  await dialog.getByLabel("Cluster cores").fill("100");
  const analytics = dialog.getByRole("group", { name: "root.Analytics" }).getByRole("listitem");
  await expect(analytics).toContainText([
    /dropped.*maxAMShare/,
    /Renamed to analytics/,
    /data\.science/,
    /carried over.*weight/,
  ]);
  await expectAccessible(page);
  await dialog.getByRole("tab", { name: "Shares" }).click();
  await expect(dialog.getByRole("row", { name: "root.Analytics" })).toContainText(/300 GiB.*300 GiB.*360 GiB.*360 GiB/);
  await dialog.getByRole("tab", { name: "Access" }).click();
  await expect(dialog.getByText("the same people may submit")).toBeVisible();
  await dialog.getByRole("tab", { name: "Placements" }).click();
  await expect(dialog.getByRole("row").nth(1)).toContainText(/root\.users\.someone.*root\.users\.someone/);
  await expectAccessible(page);

  await editor.confirm("Open as my draft");
  await expect(editor.row("root.analytics")).toBeVisible();
  const change = await editor.submit("Move from Fair");
  await makeLive(app, Number(change.split("/").pop()));
  expect(app.read("queues.yaml")).toContain("memory: 300Gi");
});

test("a unified file goes out and comes back, and its problems name its lines", async ({ app, visit }) => {
  await app.start(FILES);
  const page = await visit("editor", "/clusters/hadoop/queues");
  const editor = new Editor(page);
  await page.getByRole("button", { name: "File", exact: true }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Save in the unified format" }).click();
  const unified = Buffer.concat(await (await (await download).createReadStream()).toArray()).toString();
  expect(unified).toContain("<max-resources>90%</max-resources>");

  const pick = (text: string) =>
    page
      .getByLabel("File to import")
      .setInputFiles({ name: "scheduler.xml", mimeType: "text/xml", buffer: Buffer.from(text) });
  await pick(unified.replace('<queue name="users"', '<queue weight="2" name="users"'));
  await expect(editor.dialog.getByText("are the only attributes")).toBeVisible();
  await editor.dialog.getByRole("button", { name: "Cancel" }).click();
  await pick(unified.replace("<weight>3", "<weight>5"));
  await expect(editor.dialog.getByText("every setting carries over")).toBeVisible();
  await editor.confirm("Open as my draft");
  expect(await editor.text()).toContain("<weight>5</weight>");
});
