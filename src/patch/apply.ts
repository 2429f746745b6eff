import { applyDiff } from "./apply/diff.ts";
import { resolvePaths } from "./apply/resolve-paths.ts";
import type { FileChange, FileState, Files } from "./change.ts";
import { parseSeries } from "./parse/series.ts";
import { GuardedBase } from "./paths/guarded-base.ts";
import { asPrefix } from "./paths/names.ts";
import { settle } from "./settle.ts";

/**
 * The changes that a git diff, a `git format-patch` series or a plain unified diff makes to `base`, sorted by path.
 * Writes nothing; throws a `PatchError` when the patch is at fault.
 *
 * `prefix` is the project's folder in its repository. The patch's paths may start from either.
 */
export function applyPatch(patch: Buffer, base: Files, options: { prefix?: string } = {}): FileChange[] {
  const series = resolvePaths(parseSeries(patch), base.paths, asPrefix(options.prefix));
  const guarded = new GuardedBase(base);
  // An unsafe path is the graver fault, so a stale hunk earlier in the patch must not hide it.
  for (const { source, path } of series.flat()) {
    guarded.check(source);
    guarded.check(path);
  }

  const patched = new Map<string, FileState | undefined>();
  const read = (path: string): FileState | undefined => (patched.has(path) ? patched.get(path) : guarded.read(path));
  for (const diff of series) {
    for (const [path, state] of applyDiff(diff, read)) patched.set(path, state);
  }
  return settle(patched, base, guarded);
}
