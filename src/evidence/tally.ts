import type { TestResult } from "../runners/runner.ts";

/** A file or suite is worth a line only where it did not pass: otherwise its tests speak for it. */
export function reportable(results: readonly TestResult[]): TestResult[] {
  return results.filter(({ kind, outcome }) => kind === "test" || outcome !== "passed");
}

export function tally(results: readonly TestResult[]): { passed: number; failed: number; skipped: number } {
  const counted = reportable(results);
  const [passed = 0, failed = 0] = ["passed", "failed"].map(
    (wanted) => counted.filter(({ outcome }) => outcome === wanted).length,
  );
  return { passed, failed, skipped: counted.length - passed - failed };
}
