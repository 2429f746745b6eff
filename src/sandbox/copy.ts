import { accessSync, constants, cpSync, lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { isRealFolder } from "../support/places.ts";
import { foldersOf, planLayer, writeLayer } from "./layer.ts";
import type { Job } from "./sandbox.ts";

/** Times are kept, since build caches go by them. `takes` is given relative paths. */
export function copyFolder(source: string, copy: string, takes: (path: string) => boolean = () => true): void {
  const filter = (path: string): boolean => takes(relative(source, path)) && canBeCopied(path);
  cpSync(source, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter });
}

/** What we may not read, a test may not read either: a database's volume, say. A socket or a pipe has no content. */
export function canBeCopied(path: string): boolean {
  try {
    const stat = lstatSync(path);
    if (stat.isSymbolicLink()) return true;
    accessSync(path, stat.isDirectory() ? constants.R_OK | constants.X_OK : constants.R_OK);
    return stat.isDirectory() || stat.isFile();
  } catch {
    return false;
  }
}

/** The project under its layer, for a sandbox that has no overlay. Mount points are left empty. */
export function copyProject(job: Job, copy: string): void {
  const plan = planLayer(job);
  const replaced = new Set([...plan.removals, ...plan.mountPoints, ...plan.writes.map(([path]) => path)]);
  const folders = foldersOf(plan);
  // A symlink that stands where the layer needs a folder would carry the layer's files out of the copy.
  copyFolder(
    job.root,
    copy,
    (path) => !replaced.has(path) && (!folders.has(path) || isRealFolder(join(job.root, path))),
  );
  writeLayer(copy, plan);
}
