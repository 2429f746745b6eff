import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { problemsWith } from "../evidence/attestation.ts";
import { keyIdOf, publicKeyPath, readPublicKey } from "../evidence/keys.ts";
import { runResultSchema } from "../evidence/result.ts";
import { SetupError } from "../support/errors.ts";
import { parseJson, readInput } from "../support/json.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { verify } from "./verify.ts";

const inFolder = z.strictObject({ dir: z.string().min(1) });
const withKey = inFolder.extend({ key: z.string().min(1).optional() });

const receiptSchema = z.looseObject({
  schema_version: z.literal("patchwarden-receipt/v1"),
  run_id: z.string(),
  operation: z.string(),
  verdict: z.string(),
  reasons: z.array(z.looseObject({ code: z.string(), message: z.string() })),
  selection: z.string(),
  selected_index: z.int().nullable(),
  candidates: z.array(z.looseObject({ index: z.int(), status: z.string(), verdict: z.string(), sha256: z.string() })),
  base_commit: z.string().nullable(),
  target_digest_before: z.string().nullable(),
  sealed_digest: z.string().nullable(),
  policy_digest: z.string().nullable(),
  actor: z.string(),
  finished_at: z.string(),
  limits: z.record(z.string(), z.number().nullable()),
  replay: runOptions.pick({
    repo: true,
    mustPass: true,
    allowPath: true,
    sealed: true,
    publicTest: true,
    artifact: true,
    runner: true,
    python: true,
    issue: true,
  }),
});
export type Receipt = z.output<typeof receiptSchema>;

const validitySchema = z.object({ valid: z.boolean(), key_id: z.string(), problems: z.array(z.string()) });
const replaySchema = z.object({ matches: z.boolean(), differences: z.array(z.string()), result: runResultSchema });
export type ReceiptValidity = z.output<typeof validitySchema>;
export type ReplayResult = z.output<typeof replaySchema>;

/** Reads a receipt. It checks no signature. */
export const showReceipt = defineOperation(inFolder, receiptSchema, async ({ dir }) => {
  const parsed = parseJson(readInput(join(dir, "receipt.json"), "the receipt"), receiptSchema);
  if ("problem" in parsed) throw new SetupError("usage_error", `${dir} holds no usable receipt: ${parsed.problem}.`);
  return parsed.value;
});

/** Checks a run's folder, offline, against a trusted key: the user's own unless another is named. */
export const verifyReceipt = defineOperation(withKey, validitySchema, async ({ dir, key }) => {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new SetupError("usage_error", `${dir} is not a folder. Name a run's folder.`);
  const trusted = readPublicKey(key ?? publicKeyPath());
  const problems = problemsWith(dir, trusted);
  return { valid: problems.length === 0, key_id: keyIdOf(trusted), problems };
});

const replayOptions = withKey.extend({
  ...runOptions.pick({ out: true, sealed: true, python: true, sandbox: true }).shape,
  repo: z.string().min(1).optional(),
});

/** Judges the recorded patch again, on the recorded base, and compares. */
export const replayReceipt = defineOperation(
  replayOptions,
  replaySchema,
  async ({ dir, key, ...overrides }, context) => {
    // The receipt names paths and an interpreter, so only a trusted one is acted on.
    const { problems } = await verifyReceipt({ dir, key });
    if (problems.length > 0)
      throw new SetupError(
        "usage_error",
        `This receipt cannot be trusted, so it was not replayed. ${problems.join(" ")}`,
      );
    const then = await showReceipt({ dir });
    const candidate = then.candidates[then.operation === "verify" ? 0 : (then.selected_index ?? -1)];
    if (!candidate) throw new SetupError("usage_error", "This run selected no patch, so there is nothing to replay.");

    const given = Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined));
    const patch = readInput(join(dir, "candidates", `${candidate.index}.patch`), "the recorded patch");
    const result = await verify(
      { ...then.replay, ...limitsOf(then), ...given, patch, base: then.base_commit ?? undefined },
      context,
    );
    const now = await showReceipt({ dir: result.out });
    const base = then.base_commit ? "base_commit" : "target_digest_before";
    const compared = [
      ["verdict", candidate.verdict, result.verdict],
      ["patch", candidate.sha256, result.candidates[0]?.sha256],
      ...([base, "policy_digest", "sealed_digest"] as const).map((field) => [field, then[field], now[field]]),
    ];
    const differences = compared
      .filter(([, was, is]) => was !== is)
      .map(([what, was, is]) => `The ${what} was ${was}, and is now ${is}.`);
    return { matches: differences.length === 0, differences, result };
  },
);

function limitsOf({ limits }: Receipt): Record<string, number> {
  const optionOf = (name: string): string =>
    name === "timeout_seconds" ? "timeout" : name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(
    Object.entries(limits).flatMap(([name, value]) => (value === null ? [] : [[optionOf(name), value]])),
  );
}
