import { lstatSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { FileState } from "../patch/change.ts";
import { foldersAbove, isRealFolder, isWithin, liesInRealFolders } from "../support/places.ts";
import { mountsOf } from "./extra-mounts.ts";
import type { Job } from "./sandbox.ts";

export interface LayerPlan {
  /** Each exists in the root, and none lies below another. */
  readonly removals: readonly string[];
  readonly writes: readonly (readonly [string, FileState])[];
  /** These must be real folders, whatever the project has there. */
  readonly mountPoints: readonly string[];
}

/** Settles entries that contradict each other, so that nothing is ever written through a symlink of the layer. */
export function planLayer(job: Pick<Job, "root" | "layer" | "concealed" | "mounts">): LayerPlan {
  const { root, layer, concealed } = job;
  const mountPoints = mountsOf(job).flatMap(({ path }) => (isWithin(path, root) ? [relative(root, path)] : []));
  const entries = [...layer].filter(
    ([path]) =>
      !foldersAbove(path).some((folder) => layer.get(folder)) && !mountPoints.some((point) => isWithin(path, point)),
  );
  const writes = entries.filter((entry): entry is [string, FileState] => entry[1] !== undefined);
  const files = new Set(writes.map(([path]) => path));
  const folders = foldersOf({ writes, mountPoints });

  /** A folder that is taken away and then written to stays, but shows nothing of what it held. */
  const takeAway = (path: string): string[] => {
    if (files.has(path)) return [];
    if (!folders.has(path)) return [path];
    if (!isRealFolder(join(root, path))) return [];
    return readdirSync(join(root, path)).flatMap((name) => takeAway(`${path}/${name}`));
  };
  // An overlay lists the removal of a path that was never there as a file that cannot be opened.
  const exists = (path: string): boolean =>
    liesInRealFolders(root, path) && lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
  const secrets = concealed.filter((path) => path !== root && isWithin(path, root)).map((path) => relative(root, path));
  const gone = new Set([...entries.map(([path]) => path), ...secrets].filter(exists).flatMap(takeAway));
  const isCovered = (path: string): boolean => foldersAbove(path).some((above) => gone.has(above) || files.has(above));
  return { writes, mountPoints, removals: [...gone].filter((path) => !isCovered(path)) };
}

/** The folders that a plan needs. */
export function foldersOf({ writes, mountPoints }: Omit<LayerPlan, "removals">): Set<string> {
  return new Set([...mountPoints, ...[...writes.map(([path]) => path), ...mountPoints].flatMap(foldersAbove)]);
}

/** Creates a file that does not exist yet, with the folders above it. */
export function createFile(path: string, { content, mode }: FileState): void {
  mkdirSync(dirname(path), { recursive: true });
  if (mode === "symlink") symlinkSync(content, path);
  else writeFileSync(path, content, { flag: "wx", mode: mode === "executable" ? 0o777 : 0o666 });
}

export function writeLayer(folder: string, { writes, mountPoints }: LayerPlan): void {
  for (const path of mountPoints) mkdirSync(join(folder, path), { recursive: true });
  // Caches keyed on size and whole-second mtime must not take a same-size edit for the file it replaces.
  const later = new Date(Date.now() + 2000);
  for (const [path, state] of writes) {
    createFile(join(folder, path), state);
    if (state.mode !== "symlink") utimesSync(join(folder, path), later, later);
  }
}
