// Benchmarks measure and print. None of them fails for being slow.

export function percentile(samples: number[], fraction: number) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * fraction) - 1];
}

/** Of each column. */
export function medians(rows: number[][]) {
  return rows[0].map((_, column) =>
    percentile(
      rows.map((row) => row[column]),
      0.5,
    ),
  );
}

/** In milliseconds. */
export async function time(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function median(runs: number, work: () => unknown) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push(await time(work));
  return percentile(times, 0.5);
}

/** One row of a Markdown table. */
export function printRow(...cells: (string | number)[]) {
  const shown = cells.map((cell) =>
    typeof cell === "number" && !Number.isInteger(cell) ? cell.toFixed(cell < 20 ? 1 : 0) : cell,
  );
  console.log(`| ${shown.join(" | ")} |`);
}

/** A row for each feature and a column for each tree. A cell is the median of its rounds. */
export class Timings {
  private readonly rows = new Map<string, Map<string, number[]>>();

  add(feature: string, tree: string, milliseconds: number) {
    const row = this.rows.get(feature) ?? new Map<string, number[]>();
    this.rows.set(feature, row.set(tree, [...(row.get(tree) ?? []), milliseconds]));
  }

  print(title: string) {
    const trees = [...new Set([...this.rows.values()].flatMap((row) => [...row.keys()]))];
    printRow(title, ...trees);
    for (const [feature, row] of this.rows)
      printRow(feature, ...trees.map((tree) => percentile(row.get(tree) ?? [], 0.5) ?? ""));
  }
}

/** `BENCH_SIZES=5000` narrows a run. */
export const sizes = (usual: number[]) => process.env.BENCH_SIZES?.split(",").map(Number) ?? usual;
