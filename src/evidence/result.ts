import { z } from "zod";
import { asideCauses } from "../referee/judge/set-aside.ts";
import { candidateStatuses, reasonCodes, statusOf, verdicts } from "../referee/reasons.ts";
import type { Candidate } from "../search/candidate.ts";
import { spendSchema } from "../search/purse.ts";
import { firstLine } from "../support/text.ts";
import { demoReportSchema, metricReportSchema } from "./claims/reports.ts";
import { policyEvidence, policyEvidenceSchema } from "./duties.ts";
import { levelSchema } from "./level.ts";
import { claimsOf, levelOf } from "./level-of-run.ts";
import { fileOfModelTest, modelTestOf, modelTestSchema, reproductionsOf } from "./model-test.ts";
import { candidateInFocus, operations, type RunRecord, selections } from "./record.ts";

export const reasonSchema = z.object({
  code: z.enum(reasonCodes),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  test: z.string().optional(),
});

const candidateSchema = z.object({
  index: z.int(),
  attempt: z.int(),
  label: z.string().optional(),
  /** Who made it, in a race. */
  proposer: z.string().optional(),
  /** The candidate that this one is, less some hunks. */
  trimmed_from: z.int().optional(),
  status: z.enum(candidateStatuses),
  passed: z.boolean(),
  verdict: z.enum(verdicts),
  reasons: z.array(reasonSchema),
  paths: z.array(z.string()),
  size_bytes: z.int(),
  size_lines: z.int(),
  sha256: z.string(),
  steps: z.record(z.string(), z.string()),
});

/** What `verify`, `repair` and `check` answer. Agents read it, so it never names a sealed test. */
export const runResultSchema = z.object({
  verdict: z.enum(verdicts),
  reasons: z.array(reasonSchema),
  schema_version: z.literal("patchwarden-result/v1"),
  operation: z.enum(operations),
  evidence_level: levelSchema.nullish(),
  /** What came of the policy's demo and metric. `null` where it has none, or they were not tried. */
  demo: demoReportSchema.nullish(),
  metric: metricReportSchema.nullish(),
  selection: z.enum(selections),
  selected_index: z.int().nullable(),
  applied: z.boolean(),
  /** What went wrong on the base, in a sentence. */
  cause: z.string().nullable(),
  /** The selected patch, or the one under discussion. The file in the run's folder has the exact bytes. */
  diff: z.string().nullable(),
  reproductions: z.array(z.object({ test: z.string(), origin: z.enum(["base", "patch", "model"]) })),
  model_test: modelTestSchema.nullish(),
  policy_evidence: policyEvidenceSchema,
  set_aside: z.array(z.object({ test: z.string(), cause: z.enum(asideCauses) })),
  candidates: z.array(candidateSchema),
  /** On models. `null` where none was asked. */
  spend: spendSchema.nullish(),
  notes: z.array(z.string()),
  sandbox: z.string().nullable(),
  /** The folder in which `git apply` takes `repair.patch`: the repository's top. `null` for a URL. */
  root: z.string().nullable(),
  /** What was fetched, for a URL. */
  origin: z.object({ url: z.string(), commit: z.string() }).nullish(),
  /** The run's folder. */
  out: z.string(),
});

export type RunResult = z.output<typeof runResultSchema>;

export function summarize({
  index,
  attempt,
  label,
  proposer,
  trimmedFrom,
  ruling,
  paths,
  size,
  sha256,
}: Candidate): z.output<typeof candidateSchema> {
  return {
    index,
    attempt,
    label,
    proposer,
    trimmed_from: trimmedFrom,
    status: statusOf(ruling.reasons),
    passed: ruling.verdict === "verified",
    verdict: ruling.verdict,
    reasons: [...ruling.reasons],
    paths: [...paths],
    size_bytes: size.bytes,
    size_lines: size.lines,
    sha256,
    steps: ruling.steps,
  };
}

export function resultOf(record: RunRecord, out: string): RunResult {
  const focus = candidateInFocus(record);
  const reproductions = (focus ? reproductionsOf(focus, record) : []).flatMap(({ test, origin }) =>
    origin === "sealed" ? [] : [{ test, origin }],
  );
  // With no public reproduction, the probes ran on the sealed tests, and their notes would name those.
  const probeNotes = reproductions.length > 0 ? (focus?.ruling.probes.flatMap(({ notes }) => notes) ?? []) : [];
  return {
    verdict: record.verdict,
    reasons: [...record.reasons],
    schema_version: "patchwarden-result/v1",
    operation: record.operation,
    evidence_level: levelOf(record),
    ...claimsOf(record),
    selection: record.selection,
    selected_index: record.selected?.index ?? null,
    applied: record.applied,
    cause: record.snippet?.cause ?? (record.selected ?? doubted(focus))?.cause ?? causeOf(record, focus),
    diff: focus && focus.changes.length > 0 ? focus.patch.toString() : null,
    reproductions,
    model_test: modelTestOf(record),
    policy_evidence: policyEvidence(record),
    set_aside: record.referee?.setAside ?? [],
    candidates: record.candidates.map(summarize),
    spend: record.budget?.purse.spend ?? null,
    notes: [...record.notes, ...caveatsOf(record), ...probeNotes],
    sandbox: record.isolation?.sandbox ?? null,
    root: record.target?.origin ? null : (record.target?.repository.top ?? null),
    origin: record.target?.origin ? { url: record.target.origin.url, commit: record.target.origin.commit } : null,
    out,
  };
}

/** `candidateInFocus`, for candidates as a result or a run's folder lists them. */
export function focusAmong<Listed extends { index: number; verdict: string }>(
  candidates: readonly Listed[],
  selected: number | null,
): Listed | undefined {
  if (candidates.length === 1) return candidates[0];
  return candidates.find(({ index, verdict }) => (selected === null ? verdict === "needs_review" : index === selected));
}

/** A proposer's account of the cause is worth showing unless its patch was refused. */
function doubted(focus: Candidate | undefined): Candidate | undefined {
  return focus?.ruling.verdict === "needs_review" ? focus : undefined;
}

function causeOf({ referee }: RunRecord, focus: Candidate | undefined): string | null {
  const shown = new Set(focus?.ruling.reproductions.map(({ test }) => test));
  const failures = [
    ...(referee?.targets ?? []),
    ...(focus?.ruling.runs.unpatched?.results.filter(({ id }) => shown.has(id)) ?? []),
  ];
  const failure = failures.find(({ id }) => shown.has(id)) ?? failures[0];
  if (failure) return `${failure.id} fails: ${firstLine(failure.message)}`;
  return referee && referee.sealedFailures.length > 0 ? "The public tests pass, but the sealed tests do not." : null;
}

export function isByExitCode({ referee }: RunRecord): boolean {
  const tests = [referee?.baseline, referee?.sealedBaseline]
    .flatMap((baseline) => baseline?.run.results ?? [])
    .filter(({ kind }) => kind === "test");
  const usesScript = [referee?.baseline, referee?.sealedBaseline].some(
    (baseline) => baseline?.set.suite.name === "script",
  );
  return usesScript || (tests.length > 0 && tests.every(({ byExitCode }) => byExitCode));
}

function caveatsOf(record: RunRecord): string[] {
  const isEmptyPatch = record.candidates.some(({ paths, faults }) => paths.length === 0 && !faults);
  return [
    ...(isEmptyPatch
      ? ["The patch is empty. To judge work that is already committed, name its start with --base."]
      : []),
    ...(record.modelTest
      ? [
          `A model wrote the test that shows the bug, so check that it asks for the right thing. It is ${fileOfModelTest(record.modelTest.path)} in the run's folder, and no part of the patch.`,
        ]
      : []),
    ...(record.isolation?.sandbox === "none" ? ["The tests ran with no sandbox."] : []),
    ...(isByExitCode(record)
      ? ["Scripts were judged by their exit codes, which is weaker evidence than a result for each test."]
      : []),
    ...(record.referee?.suite.unchecked ?? []).map((claim) => `Not checked: ${claim.replace(/^That/, "that")}`),
  ];
}
