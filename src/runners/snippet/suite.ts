import { mergeRuns, type Suite, type SuiteRun, type TestResult } from "../runner.ts";
import { type Case, casesFile, passes, runCase, snippetFile, stepsLike } from "./cases.ts";
import type { Outcome } from "./outcome.ts";
import { toolchain } from "./places.ts";
import type { Execute } from "./runtime.ts";

/**
 * A snippet's cases as a test suite, which is how proposers learn of a failure and try their edits.
 * No verdict rests on it, so it cuts a loop off early.
 */
export function snippetSuite(cases: readonly Case[], before: readonly Outcome[], execute: Execute): Suite {
  const steps = Math.max(...before.map(stepsLike));
  return {
    name: "snippet",
    environment: toolchain,
    toolchains: [],
    rules: { holdsTests: (path) => path === casesFile, isSupport: () => false, reconfigures: () => undefined },
    async run(files, { selection, probe, stopsAt }) {
      const runs: Partial<SuiteRun>[] = [];
      for (const testCase of cases.filter(({ name }) => selection?.tests?.units.includes(name) ?? true)) {
        const startedAt = performance.now();
        const outcome = await runCase(execute, files.text(snippetFile), testCase, {
          steps,
          traced: probe === "covered",
        });
        const { name } = testCase;
        const isPass = passes(testCase, outcome);
        const result: TestResult = {
          ...{ id: name, unit: name, family: name, file: casesFile, kind: "test" },
          outcome: isPass ? "passed" : "failed",
          message: isPass ? "" : messageOf(testCase, outcome),
          durationMs: performance.now() - startedAt,
        };
        const frames = outcome.frames.map((line) => ({ file: snippetFile, line }));
        runs.push({ results: [result], covered: [{ unit: name, lines: { [snippetFile]: outcome.lines }, frames }] });
        if (stopsAt?.(result)) return mergeRuns([...runs, { stoppedAt: result }]);
      }
      return mergeRuns(runs);
    },
  };
}

/** Worded as Python words it, which both models and the search read best. */
function messageOf({ expected }: Case, { error, frames, stdout }: Outcome): string {
  const trace = frames
    .slice(0, 3)
    .toReversed()
    .map((line) => `  File "${snippetFile}", line ${line}`);
  if (error) return [...trace, `${error.type}: ${error.message}`].join("\n");
  return `AssertionError: printed ${JSON.stringify(stdout.trimEnd())}, expected ${JSON.stringify(expected?.trimEnd())}`;
}
