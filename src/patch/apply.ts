import { applyDiff } from "./apply/diff.ts";
import { doesNotApply } from "./apply/does-not-apply.ts";
import { resolvePaths } from "./apply/resolve-paths.ts";
import type { FileChange, FileState, Files } from "./change.ts";
import { parseSeries } from "./parse/series.ts";
import { GuardedBase } from "./paths/guarded-base.ts";
import { asPrefix } from "./paths/names.ts";
import { settle } from "./settle.ts";

/** A short patch can copy one large file thousands of times. */
const MAX_MEBIBYTES_READ = 256;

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
  let bytesRead = 0;
  const read = (path: string): FileState | undefined => {
    const state = patched.has(path) ? patched.get(path) : guarded.read(path);
    bytesRead += state?.content.length ?? 0;
    if (bytesRead <= MAX_MEBIBYTES_READ * 2 ** 20) return state;
    throw doesNotApply(path, `it works through more than ${MAX_MEBIBYTES_READ} MiB of files. Make it smaller.`);
  };
  for (const diff of series) {
    for (const [path, state] of applyDiff(diff, read)) patched.set(path, state);
  }
  return settle(patched, base, guarded);
}
