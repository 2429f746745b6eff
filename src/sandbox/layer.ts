import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FileState } from "../patch/change.ts";
import { foldersAbove } from "../support/places.ts";
import type { Layer } from "./sandbox.ts";

export interface LayerPlan {
  readonly removals: readonly string[];
  readonly writes: readonly (readonly [string, FileState])[];
}

/** Settles entries that contradict each other, so that nothing is ever written through a symlink of the layer. */
export function planLayer(layer: Layer): LayerPlan {
  const entries = [...layer].filter(([path]) => !foldersAbove(path).some((folder) => layer.get(folder)));
  const writes = entries.filter((entry): entry is [string, FileState] => entry[1] !== undefined);
  const needed = new Set(writes.flatMap(([path]) => [path, ...foldersAbove(path)]));
  const gone = new Set(entries.map(([path]) => path).filter((path) => !needed.has(path)));
  return { writes, removals: [...gone].filter((path) => !foldersAbove(path).some((folder) => gone.has(folder))) };
}

/** Creates a file that does not exist yet, with the folders above it. */
export function createFile(path: string, { content, mode }: FileState): void {
  mkdirSync(dirname(path), { recursive: true });
  if (mode === "symlink") symlinkSync(content, path);
  else writeFileSync(path, content, { flag: "wx", mode: mode === "executable" ? 0o777 : 0o666 });
}

export function writeLayer(folder: string, { writes }: LayerPlan): void {
  // Caches keyed on size and whole-second mtime must not take a same-size edit for the file it replaces.
  const later = new Date(Date.now() + 2000);
  for (const [path, state] of writes) {
    createFile(join(folder, path), state);
    if (state.mode !== "symlink") utimesSync(join(folder, path), later, later);
  }
}
