import { z } from "zod";
import { type Reason, type ReasonCode, verdictOf } from "../referee/reasons.ts";
import { type Case, passes } from "../runners/snippet/cases.ts";
import type { Outcome } from "../runners/snippet/outcome.ts";
import { shorten } from "../support/text.ts";
import type { Level } from "./level.ts";
import { type Block, table } from "./markdown.ts";

export const snippetStatuses = [
  "fix_verified",
  "candidate_failed",
  "no_fix_found",
  "needs_review",
  "original_passed",
  "no_expected_output",
  "input_too_large",
  "inconclusive",
] as const;
export type SnippetStatus = (typeof snippetStatuses)[number];

const runSchema = z.object({
  passed: z.boolean(),
  error_type: z.string().nullable(),
  error_message: z.string().nullable(),
  /** In a notebook, counted over its code cells as one script. */
  error_line: z.int().nullable(),
  stdout: z.string(),
  stderr: z.string(),
});

export const caseResultSchema = z.object({
  name: z.string(),
  written_by: z.enum(["user", "model"]),
  stdin: z.string(),
  test_code: z.string().optional(),
  expected_stdout: z.string().nullable(),
  before: runSchema,
  /** `null` where there was no candidate, or an earlier case had run into a limit. */
  after: runSchema.nullable(),
});
export type CaseResult = z.output<typeof caseResultSchema>;

/** What a snippet's run adds to the record. */
export interface SnippetFindings {
  readonly level: Extract<Level, "S1" | "S2"> | null;
  readonly cause: string | null;
  readonly results: readonly CaseResult[];
  /** For the run's folder. */
  readonly files: readonly { readonly name: string; readonly text: string }[];
  readonly toolchain: string;
}

export const notProvedOfSnippet: readonly string[] = [
  "That the fix is right for inputs which no case covers.",
  "That it is not fitted to the cases. Probes catch a candidate that recites its output, but not every wrong rule that happens to pass.",
  "That it is safe to run elsewhere. Read it.",
];

export function caseResultOf(testCase: Case, isModels: boolean, before: Outcome, after?: Outcome): CaseResult {
  const runOf = (outcome: Outcome): CaseResult["before"] => ({
    passed: passes(testCase, outcome),
    error_type: outcome.error?.type ?? null,
    error_message: outcome.error?.message ?? null,
    error_line: outcome.frames[0] ?? null,
    stdout: outcome.stdout,
    stderr: outcome.stderr,
  });
  return {
    name: testCase.name,
    written_by: isModels ? "model" : "user",
    stdin: testCase.stdin,
    test_code: testCase.epilogue,
    expected_stdout: testCase.expected ?? null,
    before: runOf(before),
    after: after ? runOf(after) : null,
  };
}

export function snippetStatusOf(reasons: readonly Reason[], hasCandidate: boolean): SnippetStatus {
  const has = (wanted: ReasonCode): boolean => reasons.some(({ code }) => code === wanted);
  const statuses = {
    verified: "fix_verified",
    rejected: hasCandidate ? "candidate_failed" : "no_fix_found",
    needs_review: "needs_review",
    unproven: has("no_expected_output") ? "no_expected_output" : "original_passed",
    inconclusive: has("input_too_large") ? "input_too_large" : "inconclusive",
  } as const;
  return statuses[verdictOf(reasons)];
}

export function describeRun(run: CaseResult["after"]): string {
  if (!run) return "not run";
  return run.passed ? "passed" : (run.error_type ?? `printed ${JSON.stringify(shorten(run.stdout.trimEnd(), 60))}`);
}

export function casesReport({ results }: SnippetFindings): Block {
  return table(
    ["Case", "Whose", "Before", "After"],
    results.map(({ name, written_by, before, after }) => [
      name,
      `the ${written_by}'s`,
      describeRun(before),
      describeRun(after),
    ]),
  );
}
