import { z } from "zod";
import { levelSchema } from "../../evidence/level.ts";
import { runResultSchema } from "../../evidence/result.ts";
import { caseResultSchema, snippetStatuses } from "../../evidence/snippet.ts";
import { proposerOptions } from "../../proposers/proposer.ts";
import { sourceOptions } from "../../proposers/sources.ts";
import { budgetOptions } from "../../search/budget.ts";

export const caseSchema = z.strictObject({
  name: z.string().max(200).nullish(),
  stdin: z.string().nullish().describe("What the program reads with input()."),
  expected_stdout: z.string().nullish().describe("All that the right program prints, prompts included."),
  test_code: z.string().nullish().describe("Lines to run after the program, for one that only defines functions."),
});

/** All that a caller from outside may give. */
export const snippetInput = z.strictObject({
  original_code: z.string().describe("The broken Python, or a notebook's JSON."),
  candidate_code: z.string().nullish().describe("The whole program with the fix. Without it, a fix is looked for."),
  reported_error: z.string().nullish().describe("The error that was seen, or what is wrong in words."),
  test_cases: z.array(caseSchema).nullish().describe("No fix is verified without an expected_stdout."),
});

/** The rest is the operator's. */
export const snippetOptions = snippetInput.extend({
  ...proposerOptions.shape,
  ...budgetOptions.shape,
  ...sourceOptions.shape,
  /** The file that `original_code` was read from, to write a verified fix into. */
  applyTo: z.string().min(1).optional(),
  out: z.string().min(1).optional(),
  maxWallSeconds: z.number().positive().max(86_400).optional(),
});
export type SnippetRequest = z.output<typeof snippetOptions>;

/** For a runtime that lasts one call. */
export const runtimeOptions = z.object({
  sandbox: z.enum(["auto", "bubblewrap", "none"]).optional(),
  oneAtATime: z.boolean().optional(),
  timeout: z.number().positive().max(3600).optional(),
});

export const snippetResultSchema = z.object({
  ...runResultSchema.pick({ verdict: true, reasons: true }).shape,
  schema_version: z.literal("patchwarden-snippet/v1"),
  status: z.enum(snippetStatuses),
  fix_verified: z.boolean(),
  /** `null` where nothing ran. */
  evidence_level: levelSchema.extract(["S1", "S2"]).nullable(),
  /** The verified program or notebook. */
  fixed_code: z.string().nullable(),
  /** A proposer's program that passes, and yet is not verified. */
  suggested_code: z.string().nullable(),
  test_results: z.array(caseResultSchema),
  ...runResultSchema.pick({
    cause: true,
    diff: true,
    applied: true,
    spend: true,
    notes: true,
    sandbox: true,
    out: true,
  }).shape,
});
export type SnippetResult = z.output<typeof snippetResultSchema>;
