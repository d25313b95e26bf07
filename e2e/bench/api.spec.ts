// A change's way through the API, on trees of every size. Each cluster is a plain file, so no time is a scheduler's.
import { expect, test } from "../support/fixtures.ts";
import { medians, printRow, time } from "./figures.ts";
import { allTrees } from "./trees.ts";

test("changes", async ({ app }) => {
  printRow("Tree", "Read", "Propose", "Approve to live", "Merge", "Propose for every leaf", "Its impact", "Show it");
  for (const { scheduler, size, name, text, leaves, field } of allTrees()) {
    await app.start({
      "queuewright.toml": `[clusters.${name}]\nscheduler = "${scheduler}"\nfile = "${name}"\n`,
      [name]: text,
    });
    const get = (path: string) => app.api("editor", "GET", path);
    await expect(() => get(`/clusters/${name}/config`)).toPass();
    app.user("approver");
    const rounds: number[][] = [];
    for (let base = 1; base <= (size > 5000 ? 1 : 5); base++) {
      let id = 0;
      const propose = async (from: number, queues: string[]) => {
        const edits = queues.map((queue) => ({ op: "set", queue, field, value: 100 + base }));
        id = (await app.api("editor", "POST", `/clusters/${name}/changes`, { title: "Limit", base: from, edits })).id;
      };
      const withdraw = () => app.api("editor", "POST", `/changes/${id}/withdraw`, { version: 1 });
      const round = [await time(() => get(`/clusters/${name}/config`)), await time(() => propose(base, [leaves[0]]))];
      round.push(
        await time(async () => {
          await app.api("approver", "POST", `/changes/${id}/approve`, { version: 1 });
          const live = async () => (await get(`/clusters/${name}`)).live.revision;
          await expect.poll(live, { intervals: [5], timeout: 60_000 }).toBe(base + 1);
        }),
        await time(() => propose(base, [leaves[1]])),
      );
      await withdraw();
      round.push(
        await time(() => propose(base + 1, leaves.slice(1))),
        await time(() => get(`/changes/${id}/impact`)),
        await time(() => get(`/changes/${id}`)),
      );
      await withdraw();
      rounds.push(round);
    }
    printRow(name, ...medians(rounds));
    await app.stop();
  }
});
