import type { FileChange } from "../patch/change.ts";
import { addedLines } from "../patch/hunks.ts";
import { isCode } from "../syntax/parse.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { RunOptions } from "./baseline.ts";
import type { Outline } from "./screen/index.ts";

export interface PlannedRun {
  readonly files: Snapshot;
  readonly options: RunOptions;
}

/** The patch's source under the base's tests; and, if it changes those, the whole patch and its tests alone. */
export function runsFor(outline: Outline): [PlannedRun, ...PlannedRun[]] {
  const { base, changes, split } = outline;
  const watch = watchFor(outline);
  const judged = { files: base.with(split.source), options: { ...watch, watched: linesOf(split.source) } };
  if (split.harness.length === 0) return [judged];
  const unpatched = { files: base.with(split.harness), options: { ...watch, watched: {}, survives: () => true } };
  return [judged, { files: base.with(changes), options: watch }, unpatched];
}

export function watchFor({ changes, split, harnessFiles }: Outline): RunOptions {
  // Added doctests move the source's lines.
  const changed = new Set(split.source.map(({ path }) => path));
  return {
    watched: linesOf(changes.filter(({ path }) => changed.has(path))),
    harness: [...harnessFiles].filter(isCode),
  };
}

export function linesOf(changes: readonly FileChange[]): Record<string, number[]> {
  return Object.fromEntries(
    changes.filter(({ path, after }) => after && isCode(path)).map((change) => [change.path, [...addedLines(change)]]),
  );
}
