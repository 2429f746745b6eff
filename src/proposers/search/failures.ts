import { type Coverage, coverageOf } from "../../referee/coverage.ts";
import type { Referee } from "../../referee/referee.ts";

/** Enough to go on; the rest mostly say the same. */
export const mostFailuresRead = 8;

export interface Failures {
  /** Less the failures that do not count. */
  readonly coverage: Coverage;
  readonly messages: readonly string[];
  /** The files that the failures run, those in their tracebacks first. */
  readonly filesRun: readonly string[];
}

/** What is known of the public failures that a fix has to mend. */
export async function failuresOf({ baseline, harness, targets }: Referee): Promise<Failures> {
  const measured = await coverageOf(baseline, harness);
  const ids = new Set(targets.map(({ id }) => id));
  const tests = measured.tests.filter(({ test }) => test.outcome !== "failed" || ids.has(test.id));
  return {
    coverage: { ...measured, tests },
    messages: targets.slice(0, mostFailuresRead).map(({ id, message }) => `${id}\n${message}`),
    filesRun: tests
      .filter(({ test }) => ids.has(test.id))
      .flatMap(({ frames, lines }) => [...frames.map(({ file }) => file), ...lines.keys()]),
  };
}
