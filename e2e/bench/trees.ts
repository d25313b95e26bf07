// Valid configurations of any size, for each scheduler, with about as many settings per queue as real ones have.

import { sizes } from "./figures.ts";

export type Scheduler = "yunikorn" | "capacity" | "fair";
export const SCHEDULERS: Scheduler[] = ["yunikorn", "capacity", "fair"];

/** How many children a parent has. */
export const SHAPES = { wide: 250, bushy: 12, deep: 2 };
export type Shape = keyof typeof SHAPES;

interface Queue {
  index: number;
  name: string;
  path: string;
  children: Queue[];
  leaves: number;
}

function grow(size: number, shape: Shape) {
  const queues: Queue[] = [{ index: 0, name: "root", path: "root", children: [], leaves: 0 }];
  for (let index = 1; index < size; index++) {
    const parent = queues[Math.floor((index - 1) / SHAPES[shape])];
    const name = `team-${index}`;
    queues.push({ index, name, path: `${parent.path}.${name}`, children: [], leaves: 0 });
    parent.children.push(queues[index]);
  }
  for (const queue of queues.toReversed())
    queue.leaves = queue.children.reduce((sum, child) => sum + child.leaves, 0) || 1;
  return queues;
}

const indented = (lines: string[], by: string) => lines.map((line) => by + line);

function yunikorn(queue: Queue): string[] {
  const { index, leaves, children } = queue;
  const resources = [
    "resources:",
    ...["  guaranteed:", `    memory: ${leaves * 4}Gi`, `    vcore: ${leaves}`],
    ...["  max:", `    memory: ${leaves * 64}Gi`, `    vcore: ${leaves * 16}`],
  ];
  const body = [
    ...(index > 0 ? [...resources, `submitacl: bot-${index} group-${index % 97}`] : ["adminacl: ' admins'"]),
    ...(index % 5 === 1 && !children.length ? ["properties:", "  application.sort.policy: fair"] : []),
    ...(index % 20 === 3 && !children.length ? ["limits:", "  - users: ['*']", "    maxapplications: 20"] : []),
    ...(children.length ? ["queues:", ...indented(children.flatMap(yunikorn), "  ")] : []),
  ];
  return [...(index % 10 === 1 ? [`# Cost centre ${index}`] : []), `- name: ${queue.name}`, ...indented(body, "  ")];
}

function capacity(queue: Queue): string[] {
  const { index, children } = queue;
  const property = (path: string, key: string, value: string | number) => [
    "  <property>",
    `    <name>yarn.scheduler.capacity.${path}.${key}</name>`,
    `    <value>${value}</value>`,
    "  </property>",
  ];
  const shares = children.map((child) => Math.floor((child.leaves / queue.leaves) * 1e6));
  shares[0] += 1e6 - shares.reduce((sum, share) => sum + share, 0);
  return [
    ...property(queue.path, "acl_submit_applications", index ? `bot-${index} group-${index % 97}` : " "),
    ...(index ? property(queue.path, "maximum-capacity", 100) : property("root", "acl_administer_queue", " admins")),
    ...(children.length
      ? property(queue.path, "queues", children.map((child) => child.name).join(","))
      : property(queue.path, "maximum-applications", 200)),
    ...children.flatMap((child, place) => [
      ...property(child.path, "capacity", shares[place] / 1e4),
      ...capacity(child),
    ]),
  ];
}

function fair(queue: Queue): string[] {
  const { index, leaves } = queue;
  const settings = index
    ? [
        `<weight>${leaves}</weight>`,
        `<maxResources>${leaves * 32768} mb, ${leaves * 16} vcores</maxResources>`,
        `<aclSubmitApps>bot-${index} group-${index % 97}</aclSubmitApps>`,
      ]
    : ["<aclSubmitApps> </aclSubmitApps>", "<aclAdministerApps> admins</aclAdministerApps>"];
  return [
    `<queue name="${queue.name}">`,
    ...indented([...settings, ...queue.children.flatMap(fair)], "  "),
    "</queue>",
  ];
}

/** The text, the paths of its leaves and of the last of them, and a field that a leaf can have. */
export function generate(scheduler: Scheduler, size: number, shape: Shape) {
  const queues = grow(size, shape);
  const [root, leaf] = [queues[0], queues[size - 1].path];
  const leaves = queues.filter((queue) => !queue.children.length).map((queue) => queue.path);
  const file = (lines: string[], field: string) => ({ text: `${lines.join("\n")}\n`, leaves, leaf, field });
  switch (scheduler) {
    case "yunikorn":
      return file(
        ["partitions:", "  - name: default", "    queues:", ...indented(yunikorn(root), "      ")],
        "maxapplications",
      );
    case "capacity":
      return file(["<configuration>", ...capacity(root), "</configuration>"], "maximum-applications");
    case "fair":
      return file(["<allocations>", ...indented(fair(root), "  "), "</allocations>"], "maxRunningApps");
  }
}

/** Each scheduler at each size, wide and deep, but for files beyond the limit of 32 MiB. */
export function* allTrees(schedulers = SCHEDULERS) {
  for (const scheduler of schedulers) {
    for (const size of sizes([100, 1000, 5000, 50_000])) {
      for (const shape of ["wide", "deep"] as const) {
        const tree = generate(scheduler, size, shape);
        if (tree.text.length < 32 << 20)
          yield { scheduler, size, shape, name: `${scheduler}-${size}-${shape}`, ...tree };
      }
    }
  }
}

export type Tree = ReturnType<typeof allTrees> extends Iterable<infer Each> ? Each : never;
