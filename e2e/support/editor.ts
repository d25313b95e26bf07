// The editor as a person uses it: by role and label.
import { expect, type Page } from "@playwright/test";

export class Editor {
  readonly tree;
  readonly inspector;
  readonly problems;
  readonly bar;
  readonly dialog;

  constructor(readonly page: Page) {
    this.tree = page.getByRole("tree");
    this.inspector = page.getByRole("region", { name: "Inspector" });
    this.problems = page.getByRole("region", { name: "Problems" });
    this.bar = page.getByRole("region", { name: "Draft" });
    this.dialog = page.getByRole("dialog");
  }

  row(path: string) {
    return this.tree.getByRole("treeitem", { name: path, exact: true });
  }

  field(label: string) {
    return this.inspector.getByLabel(label, { exact: true });
  }

  async open(path: string, tab?: string) {
    await this.row(path).click();
    await expect(this.inspector.getByRole("heading", { name: path, exact: true })).toBeVisible();
    if (tab) await this.tab(tab);
  }

  async tab(name: string) {
    await this.inspector.getByRole("tab", { name: new RegExp(`^${name}`) }).click();
  }

  async set(label: string, value: string) {
    await this.field(label).fill(value);
    await this.field(label).press("Enter");
  }

  async action(name: string) {
    await this.inspector.getByRole("button", { name: "Queue actions" }).click();
    await this.page.getByRole("menuitem", { name }).click();
  }

  async confirm(button: string) {
    await this.dialog.getByRole("button", { name: button, exact: true }).click();
    await expect(this.dialog).toBeHidden();
  }

  async add(parent: string, name: string) {
    await this.open(parent);
    await this.inspector.getByRole("button", { name: "Add queue" }).click();
    await this.dialog.getByLabel("Name").fill(name);
    await this.confirm("Add queue");
  }

  async view(name: "Tree" | "Map" | "Source") {
    await this.page.getByRole("tab", { name, exact: true }).click();
  }

  /** The draft's text, as a download. */
  async text(item = "Download") {
    await this.page.getByRole("button", { name: "File", exact: true }).click();
    const download = this.page.waitForEvent("download");
    await this.page.getByRole("menuitem", { name: item }).click();
    return Buffer.concat(await (await (await download).createReadStream()).toArray()).toString();
  }

  /** Returns the address of the change. */
  async submit(title: string) {
    await this.bar.getByRole("button", { name: "Review and submit" }).click();
    await this.dialog.getByLabel("Title").fill(title);
    await this.confirm("Submit for review");
    await expect(this.page.getByRole("heading", { level: 1, name: title })).toBeVisible();
    return new URL(this.page.url()).pathname;
  }
}
