import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { foldersAbove, isWithin, realPath } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Workshop } from "../workshop.ts";
import { manifestOf } from "./manifest.ts";

/**
 * Where `node_modules` holds a copy of one of the project's own packages, or a link into another checkout, tests may
 * import that instead. A path outside the project is absolute.
 */
export function installedCopies(
  changed: readonly string[],
  files: Snapshot,
  { target }: Workshop,
): Record<string, string[]> {
  const entries = changed.map((path): [string, string[]] => {
    const home = [...foldersAbove(path), ""].find((folder) => files.has(join(folder, "package.json")));
    const name = home === undefined ? undefined : manifestOf(files.read(join(home, "package.json"))).name;
    const installed = name ? target.survey.nodeModules.map((folder) => join(target.repository.top, folder, name)) : [];
    const copies = installed
      .filter((folder) => existsSync(folder))
      .map((folder) => join(realPath(folder), relative(home ?? "", path)))
      .map((copy) => (isWithin(copy, target.folder) ? relative(target.folder, copy) : copy));
    return [path, copies.filter((copy) => copy !== path)];
  });
  return Object.fromEntries(entries.filter(([, copies]) => copies.length > 0));
}
