import type { Outcome } from "../protocol.ts";

/** One test, as a command's own report has it. */
export interface Reported {
  /** The names around it, outermost first, and then its own. */
  readonly path: readonly string[];
  readonly outcome: Outcome;
  readonly message: string;
  readonly durationMs: number;
  /** As the report gives it. */
  readonly file?: string;
}

export interface Account {
  readonly tests: readonly Reported[];
  /** What went wrong outside any test, such as a file that did not load or a report that ends early. */
  readonly faults: readonly string[];
}

export const longestMessage = 4000;
export const mostTests = 1_000_000;

/** Stands for a report that would not fit in memory. The patch's code can write any report. */
export const tooLarge: Account = {
  tests: [],
  faults: [`the report has over ${mostTests} tests, or names too long to hold`],
};
