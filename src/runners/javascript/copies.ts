import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { ifPresent } from "../../support/errors.ts";
import { foldersAbove } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Workshop } from "../workshop.ts";
import { manifestOf } from "./manifest.ts";

/** Where `node_modules` holds a real copy of one of the project's own packages, tests may import that instead. */
export function installedCopies(
  changed: readonly string[],
  files: Snapshot,
  { target }: Workshop,
): Record<string, string[]> {
  const entries = changed.map((path): [string, string[]] => {
    const home = [...foldersAbove(path), ""].find((folder) => files.has(join(folder, "package.json")));
    const name = home === undefined ? undefined : manifestOf(files.read(join(home, "package.json"))).name;
    const installed = target.survey.nodeModules.map((folder) =>
      relative(target.repository.prefix, join(folder, name ?? "")),
    );
    const real = installed.filter(
      (folder) => name && ifPresent(() => lstatSync(join(target.folder, folder)))?.isDirectory(),
    );
    return [path, real.map((folder) => join(folder, relative(home ?? "", path)))];
  });
  return Object.fromEntries(entries.filter(([, copies]) => copies.length > 0));
}
