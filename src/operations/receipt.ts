import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { problemsWith } from "../evidence/attestation.ts";
import { keyIdOf, publicKeyPath, readPublicKey } from "../evidence/keys.ts";
import { levelSchema } from "../evidence/level.ts";
import { modelTestSchema } from "../evidence/model-test.ts";
import { SetupError } from "../support/errors.ts";
import { readUserJson } from "../support/user-file.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";

const inFolder = z.strictObject({ dir: z.string().min(1) });
export const withKey = inFolder.extend({ key: z.string().min(1).optional() });

const receiptSchema = z.looseObject({
  schema_version: z.literal("patchwarden-receipt/v1"),
  run_id: z.string(),
  operation: z.string(),
  verdict: z.string(),
  reasons: z.array(z.looseObject({ code: z.string(), message: z.string() })),
  evidence_level: levelSchema.nullish(),
  selection: z.string(),
  selected_index: z.int().nullable(),
  candidates: z.array(z.looseObject({ index: z.int(), status: z.string(), verdict: z.string(), sha256: z.string() })),
  base_commit: z.string().nullable(),
  target_digest_before: z.string().nullable(),
  sealed_digest: z.string().nullable(),
  policy_digest: z.string().nullable(),
  test_file_hashes: z.record(z.string(), z.string()),
  model_test: modelTestSchema.nullish(),
  actor: z.string(),
  finished_at: z.string(),
  limits: z.record(z.string(), z.number().nullable()),
  replay: runOptions.pick({
    repo: true,
    mustPass: true,
    allowPath: true,
    install: true,
    allowDependency: true,
    sealed: true,
    publicTest: true,
    testCmd: true,
    junit: true,
    artifact: true,
    runner: true,
    python: true,
    issue: true,
  }),
});
export type Receipt = z.output<typeof receiptSchema>;

const validitySchema = z.object({
  schema_version: z.literal("patchwarden-validity/v1"),
  valid: z.boolean(),
  key_id: z.string(),
  problems: z.array(z.string()),
});
export type ReceiptValidity = z.output<typeof validitySchema>;

/** Reads a receipt. It checks no signature. */
export const showReceipt = defineOperation(inFolder, receiptSchema, async ({ dir }) =>
  readUserJson(join(dir, "receipt.json"), "the receipt", receiptSchema, "Name a run's folder, as it was written."),
);

/** Checks a run's folder, offline, against a trusted key: the user's own unless another is named. */
export const verifyReceipt = defineOperation(withKey, validitySchema, async ({ dir, key }) => {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new SetupError("usage_error", `${dir} is not a folder. Name a run's folder.`);
  const trusted = readPublicKey(key ?? publicKeyPath());
  const problems = problemsWith(dir, trusted);
  return {
    schema_version: "patchwarden-validity/v1" as const,
    valid: problems.length === 0,
    key_id: keyIdOf(trusted),
    problems,
  };
});
