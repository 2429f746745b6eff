import { z } from "zod";
import { verdicts } from "../../referee/reasons.ts";
import { levelSchema } from "../level.ts";
import { operations } from "../record.ts";
import { reasonSchema } from "../result.ts";
import { caseResultSchema } from "../snippet.ts";

/** Any code will do, so that a run of another version opens. */
export const findingSchema = reasonSchema.extend({ code: z.string() });

export const testStateSchema = z.enum(["passed", "failed", "skipped", "expected_failure", "absent", "unknown"]);

const diffLineSchema = z.object({
  kind: z.enum(["context", "added", "removed"]),
  before: z.int().nullable(),
  after: z.int().nullable(),
  text: z.string(),
  findings: z.array(findingSchema).optional(),
});

const diffFileSchema = z.object({
  path: z.string(),
  /** What the lines do not show: that it is new, deleted or binary, or has another mode. */
  remark: z.string().nullable(),
  added: z.int(),
  removed: z.int(),
  /** Those that have no line among the hunks. */
  findings: z.array(findingSchema),
  hunks: z.array(z.array(diffLineSchema)),
});

const diffSchema = z.object({
  files: z.array(diffFileSchema),
  /** Says what is left out, if anything. */
  omission: z.string().nullable(),
});

const candidateSchema = z.object({
  index: z.int(),
  round: z.int(),
  label: z.string().nullable(),
  proposer: z.string().nullable(),
  trimmed_from: z.int().nullable(),
  verdict: z.enum(verdicts),
  reasons: z.array(findingSchema),
  sha256: z.string(),
  /** How each of the referee's steps ended. `null` where that would tell of sealed tests. */
  steps: z.record(z.string(), z.string()).nullable(),
  why_it_lost: z.string().nullable(),
  diff: diffSchema,
});

const testRowSchema = z.object({
  test: z.string(),
  sealed: z.boolean(),
  /** Whether it fails on the base, or a candidate changes its result. */
  telling: z.boolean(),
  /** Why it does not count, if it does not. */
  set_aside: z.string().nullable(),
  before: testStateSchema,
  /** One for each of the page's candidates. */
  after: z.array(testStateSchema),
  before_message: z.string().nullable(),
  /** With the candidate in focus. */
  after_message: z.string().nullable(),
});

const tallySchema = z.object({ passed: z.int(), failed: z.int(), other: z.int() });

/** All that the view of one run shows. Every list and text is bounded, and a `_total` says how long the list was. */
export const runPageSchema = z.object({
  schema_version: z.literal("patchwarden-page/v1"),
  run_id: z.string(),
  operation: z.enum(operations),
  verdict: z.enum(verdicts),
  outcome: z.string(),
  cause: z.string().nullable(),
  reasons: z.array(findingSchema),
  evidence_level: z.object({ level: levelSchema, meaning: z.string(), details: z.array(z.string()) }).nullable(),
  /** In a sentence. `null` where no request to a model was counted. */
  spend: z.string().nullable(),
  started_at: z.string(),
  finished_at: z.string(),
  selected_index: z.int().nullable(),
  /** The winner, or the only candidate, or one that a person could accept. */
  focus_index: z.int().nullable(),
  candidates: z.array(candidateSchema),
  candidates_total: z.int(),
  /** The candidate-by-test matrix. The telling tests come first. */
  tests: z.array(testRowSchema),
  tests_total: z.int(),
  /** The public tests on the base, and with the candidate in focus. */
  tally: z.object({ before: tallySchema, after: tallySchema.nullable() }).nullable(),
  sealed: z.object({ candidates_tried: z.int(), withheld: z.boolean() }).nullable(),
  /** A snippet's cases, before and after. */
  cases: z.array(caseResultSchema),
  /** A snippet's whole script, fixed or with a suggestion. */
  program: z.object({ name: z.string(), text: z.string() }).nullable(),
  notes: z.array(z.string()),
  not_proved: z.array(z.string()),
  /** The receipt's main entries. */
  facts: z.array(z.object({ name: z.string(), value: z.string() })),
  logs: z.array(z.object({ title: z.string(), command: z.string(), ending: z.string(), text: z.string() })),
  logs_total: z.int(),
});

export type RunPage = z.output<typeof runPageSchema>;
export type Finding = z.output<typeof findingSchema>;
export type PageCandidate = z.output<typeof candidateSchema>;
export type Diff = z.output<typeof diffSchema>;
export type DiffFile = z.output<typeof diffFileSchema>;
export type DiffLine = z.output<typeof diffLineSchema>;
export type TestRow = z.output<typeof testRowSchema>;
export type TestState = z.output<typeof testStateSchema>;
export type Tally = z.output<typeof tallySchema>;

/** `policy` is the document's Content-Security-Policy. */
export type RenderSingleFile = (run: RunPage, head: { style: string; policy: string }) => string;
