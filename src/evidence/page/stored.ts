import { join } from "node:path";
import { z } from "zod";
import { verdicts } from "../../referee/reasons.ts";
import { spendSchema } from "../../search/purse.ts";
import { SetupError } from "../../support/errors.ts";
import { parseJson, readInput } from "../../support/json.ts";
import { shorten } from "../../support/text.ts";
import { levelSchema } from "../level.ts";
import { operations } from "../record.ts";
import { caseResultSchema } from "../snippet.ts";
import { findingSchema, testStateSchema } from "./schema.ts";

// The parts of a run's files that the page reads. What 0.1.0 did not write, or `withoutSealed` drops, is optional.

const commandSchema = z.object({
  command: z.array(z.string()),
  exit_code: z.number().nullish(),
  ending: z.string(),
  log: z.string(),
});

const baseSchema = z.object({
  commands: z.array(commandSchema),
  tests: z.array(z.object({ id: z.string(), outcome: testStateSchema, message: z.string().optional() })),
});

const runSchema = z.object({
  commands: z.array(commandSchema),
  tests: z.array(z.object({ id: z.string(), after: testStateSchema, message: z.string().optional() })),
});

const candidateSchema = z.object({
  index: z.int().min(0),
  attempt: z.int(),
  label: z.string().optional(),
  proposer: z.string().optional(),
  trimmed_from: z.int().optional(),
  verdict: z.enum(verdicts),
  reasons: z.array(findingSchema),
  paths: z.array(z.string()),
  sha256: z.string(),
  steps: z.record(z.string(), z.string()).nullish(),
  proposer_run: commandSchema.nullish(),
  runs: z.partialRecord(z.enum(["partial", "judged", "whole", "unpatched", "sealed"]), runSchema),
});

const claimSchema = z.object({ detail: z.string(), run: commandSchema.nullish() });

const evidenceSchema = z.object({
  schema_version: z.literal("patchwarden-evidence/v1"),
  reasons: z.array(findingSchema),
  evidence_level: levelSchema.nullish(),
  isolation: z.object({ sandbox: z.string(), filesystem: z.string(), network: z.string() }).nullable(),
  not_proved: z.array(z.string()),
  demo: claimSchema.nullish(),
  metric: claimSchema.nullish(),
  set_aside: z.array(z.object({ test: z.string(), cause: z.string() })),
  base: baseSchema.nullable(),
  sealed: z.object({ candidates_tried: z.int(), base: baseSchema.optional() }).nullable(),
  test_results: z.array(caseResultSchema).optional(),
  ranking: z
    .object({ groups: z.array(z.object({ members: z.array(z.int()), why_it_lost: z.string().nullish() })) })
    .nullish(),
  candidates: z.array(candidateSchema),
});

const receiptSchema = z.object({
  schema_version: z.literal("patchwarden-receipt/v1"),
  run_id: z.string(),
  operation: z.enum(operations),
  verdict: z.enum(verdicts),
  selected_index: z.int().nullable(),
  applied: z.boolean(),
  spend: spendSchema.nullish(),
  provider: z.string().nullable(),
  model: z.string().nullable(),
  target_url: z.string().nullish(),
  base_commit: z.string().nullable(),
  target_digest_before: z.string().nullable(),
  started_at: z.string(),
  finished_at: z.string(),
  environment: z.object({ patchwarden: z.string(), runner: z.string().nullable() }),
  replay: z.object({ repo: z.string(), sealed: z.string().optional() }),
});

export type StoredEvidence = z.output<typeof evidenceSchema>;
export type StoredReceipt = z.output<typeof receiptSchema>;
export type StoredCandidate = z.output<typeof candidateSchema>;
export type StoredCommand = z.output<typeof commandSchema>;

export function readStored(folder: string): { receipt: StoredReceipt; evidence: StoredEvidence } {
  const read = <T>(name: string, schema: z.ZodType<T>): T => {
    const parsed = parseJson(readInput(join(folder, `${name}.json`), `the ${name}`), schema);
    if ("value" in parsed) return parsed.value;
    const problem = shorten(parsed.problem, 300);
    throw new SetupError("usage_error", `${folder} holds no usable ${name}: ${problem}. Name a run's folder.`);
  };
  return { receipt: read("receipt", receiptSchema), evidence: read("evidence", evidenceSchema) };
}
