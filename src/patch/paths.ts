import type { FileChange, Files } from "./change.ts";
import { checkCollisions } from "./paths/collisions.ts";
import { GuardedBase } from "./paths/guarded-base.ts";
import { duplicatePath } from "./paths/names.ts";
import { checkSymlinks } from "./paths/symlinks.ts";

/** Throws a `PatchError` unless writing these changes, deletions first, touches only the project's files they name. */
export function checkPaths(changes: readonly FileChange[], base: Files): void {
  const guarded = new GuardedBase(base);
  const seen = new Set<string>();
  for (const { path } of changes) {
    guarded.check(path);
    if (seen.has(path)) throw duplicatePath(path);
    seen.add(path);
  }
  checkCollisions(changes, base.paths, guarded);
  checkSymlinks(changes, guarded);
}
