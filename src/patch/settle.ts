import { type FileChange, type FileState, type Files, sameState } from "./change.ts";
import type { GuardedBase } from "./paths/guarded-base.ts";
import { checkPaths } from "./paths.ts";

/** Turns the states that a proposal asks for into a candidate: checked, sorted by path, and free of no-ops. */
export function settle(
  wanted: ReadonlyMap<string, FileState | undefined>,
  base: Files,
  guarded: GuardedBase,
): FileChange[] {
  const changes = [...wanted.keys()]
    .sort()
    .map((path): FileChange => ({ path, before: guarded.read(path), after: wanted.get(path) }))
    .filter(({ before, after }) => !sameState(before, after));
  checkPaths(changes, base);
  return changes;
}
