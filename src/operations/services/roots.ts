import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { SetupError } from "../../support/errors.ts";
import { isFile, isWithin, realPath, stateFolder } from "../../support/places.ts";
import { Scratch } from "../../support/scratch.ts";
import { findRepository } from "../../target/repository.ts";
import { isSecretFolder } from "../../target/secrets.ts";
import { cacheFolders, historyFolders, holdsSecret } from "../../target/survey.ts";
import type { Grant } from "./grant.ts";

type Bounds = Pick<Grant, "roots" | "run">;

/**
 * The real path of what a request names, if the caller may use it. What lies outside gets one answer whether it
 * exists or not, and the sealed tests count as outside: named as a public script, their failure would be shown.
 */
export function placeWithin({ roots, run }: Bounds, name: string, path: string, from = roots[0] ?? "/"): string {
  const place = realPathOrNone(resolve(from, path));
  const sealed = run.sealed && realPathOrNone(resolve(from, run.sealed));
  if (place === undefined || !isInRoots(place, roots) || (sealed && isWithin(place, sealed)))
    throw outside(`${name} ${JSON.stringify(path)}`, roots);
  if (isWithheld(place, roots))
    throw new SetupError(
      "not_allowed",
      `${name} ${JSON.stringify(path)} is history, a cache or a secret, which no run may see.`,
    );
  if (existsSync(place)) return place;
  throw new SetupError("usage_error", `${name} names ${JSON.stringify(path)}, which does not exist. Check the path.`);
}

/** A sandbox shows a project's whole repository, so all of that has to be allowed. */
export function projectWithin(bounds: Bounds, path: string): string {
  const folder = placeWithin(bounds, "repo", path);
  if (bounds.roots.includes(folder) && existsSync(resolve(folder, ".git"))) return folder;
  const scratch = new Scratch();
  try {
    if (isInRoots(findRepository(folder, scratch).top, bounds.roots)) return folder;
  } finally {
    scratch.remove();
  }
  throw outside(`The git repository that holds ${JSON.stringify(path)}`, bounds.roots);
}

/** Within a project these are hidden from the tests. Named as the project or as a script, they would be shown. */
function isWithheld(place: string, roots: readonly string[]): boolean {
  const isClosed = (name: string): boolean =>
    [...historyFolders, ...cacheFolders].includes(name) || isSecretFolder(name);
  const isOpenFrom = (root: string): boolean =>
    isWithin(place, root) && !relative(root, place).split("/").some(isClosed);
  return isWithin(place, realPath(stateFolder())) || !roots.some(isOpenFrom) || (isFile(place) && holdsSecret(place));
}

function isInRoots(place: string, roots: readonly string[]): boolean {
  return roots.some((root) => isWithin(place, root));
}

/** A NUL, an overlong name or a locked folder. */
function realPathOrNone(path: string): string | undefined {
  try {
    return realPath(path);
  } catch {
    return undefined;
  }
}

function outside(what: string, roots: readonly string[]): SetupError {
  const none = roots.length === 0 ? ", and there are none" : "";
  return new SetupError(
    "not_allowed",
    `${what} is outside the allowed roots${none}. The server's operator adds one with --root DIR.`,
  );
}
