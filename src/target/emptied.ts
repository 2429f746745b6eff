import type { Layer } from "../sandbox/sandbox.ts";
import { foldersAbove } from "../support/places.ts";

/** How many of these paths each path is, or holds. */
export function countsBelow(paths: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const path of paths)
    for (const part of [path, ...foldersAbove(path)]) counts.set(part, (counts.get(part) ?? 0) + 1);
  return counts;
}

/**
 * The folders that a layer leaves empty. Git would remove them, and Python would import them if they stayed.
 * It goes by counts of what is on disk, so that a candidate costs the same in a project of any size.
 */
export function foldersEmptiedBy(layer: Layer, counts: () => ReadonlyMap<string, number>): string[] {
  const aboveRemovals = [...layer].flatMap(([path, state]) => (state ? [] : foldersAbove(path)));
  const left = new Map(aboveRemovals.map((folder) => [folder, counts().get(folder) ?? 0]));
  for (const [path, state] of left.size > 0 ? layer : []) {
    const above = foldersAbove(path);
    const covered = above.some((folder) => layer.has(folder)) ? 0 : (counts().get(path) ?? 0);
    for (const folder of above) {
      const amount = left.get(folder);
      if (amount !== undefined) left.set(folder, amount - covered + (state ? 1 : 0));
    }
  }
  return [...left].filter(([folder, amount]) => amount === 0 && !layer.has(folder)).map(([folder]) => folder);
}
