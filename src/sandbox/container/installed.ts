import { type Dirent, existsSync, lstatSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../../support/places.ts";
import { mebibyte } from "../../support/units.ts";
import { canBeCopied } from "../copy.ts";
import { pageBytes } from "../launch.ts";
import type { Job } from "../sandbox.ts";

/** Below this, a copy costs less than a mount. */
const worthLendingBytes = mebibyte;
const mostLent = 96;

function entriesOf(folder: string): Dirent[] {
  return canBeCopied(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
}

/** The room that a folder's contents take in memory. */
export function weigh(folder: string): number {
  return entriesOf(folder).reduce((sum, entry) => {
    const path = join(folder, entry.name);
    return sum + (entry.isDirectory() ? weigh(path) : Math.ceil(lstatSync(path).size / pageBytes + 1) * pageBytes);
  }, 0);
}

/**
 * The heaviest installed packages in a folder, by relative path. They are shown read-only, since copying them for
 * each job would take longer than most suites. `node_modules` itself stays writable: tools keep caches there.
 */
export function heavyPackages(top: string): string[] {
  const packagesIn = (folder: string): string[] =>
    entriesOf(folder).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory() || entry.name === ".git") return [];
      if (folder.endsWith("/node_modules")) return entry.name.startsWith(".") && entry.name !== ".pnpm" ? [] : [path];
      return existsSync(join(path, "pyvenv.cfg")) ? [path] : packagesIn(path);
    });
  return packagesIn(top)
    .map((path) => ({ path, bytes: weigh(path) }))
    .filter(({ bytes }) => bytes >= worthLendingBytes)
    .sort((a, b) => b.bytes - a.bytes)
    .slice(0, mostLent)
    .map(({ path }) => relative(top, path));
}

/** Whether the folder at `path` would look other than its `source` on the host does. */
export function isAltered(source: string, path: string, job: Job): boolean {
  const inProject = isWithin(source, job.root) ? relative(job.root, source) : undefined;
  const overlaps = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a);
  return (
    job.concealed.some((secret) => (inProject && isWithin(secret, job.root) ? overlaps : isWithin)(secret, source)) ||
    (job.mounts ?? []).some((mount) => isWithin(mount.path, path)) ||
    (inProject !== undefined && [...job.layer.keys()].some((changed) => overlaps(changed, inProject)))
  );
}
