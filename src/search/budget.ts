import { availableParallelism } from "node:os";
import { z } from "zod";
import { SetupError } from "../support/errors.ts";
import { readUserJson } from "../support/user-file.ts";
import { type Caps, Purse } from "./purse.ts";

export interface Budget {
  readonly attempts: number;
  readonly samples: number;
  readonly workers: number;
  /** One unit for each candidate asked for. */
  readonly units: number;
  readonly architectureId: string | null;
  /** Tokens and money, which all the models of a run share. */
  readonly purse: Purse;
}

export const budgetOptions = z.object({
  maxAttempts: z.int().min(1).max(1000).optional(),
  samples: z.int().min(1).max(10_000).optional(),
  workers: z.int().min(1).max(256).optional(),
  budgetUnits: z.int().min(1).optional(),
  architectureSelection: z.string().min(1).optional(),
});

const schemaName = z.literal("architecture-selection/v1");
const amount = z.int().min(1);
const selectionSchema = z
  .object({
    schema: schemaName.optional(),
    schema_version: schemaName.optional(),
    winner: z.string().min(1),
    run_profile: z.object({ samples: amount, workers: amount, budget_units: amount }),
    selection_split: z.literal("development_plus_validation"),
    test_opened_once: z.literal(true),
    release_decision: z.literal("eligible_for_local_capstone"),
  })
  .refine(({ schema, schema_version }) => schema ?? schema_version, {
    error: 'it needs "schema": "architecture-selection/v1"',
  });

/** An architecture selection is a ceiling, and also the default for whatever the user leaves out. */
export function settleBudget(
  options: z.output<typeof budgetOptions> & Caps,
  policyAttempts: number,
  proposers = 1,
): Budget {
  const selection =
    options.architectureSelection === undefined ? undefined : readSelection(options.architectureSelection);
  const ceiling = selection?.run_profile;
  const attempts = options.maxAttempts ?? policyAttempts;
  const samples = options.samples ?? ceiling?.samples ?? 1;
  const workers = options.workers ?? ceiling?.workers ?? Math.max(proposers, Math.min(samples, availableParallelism()));
  const units = options.budgetUnits ?? ceiling?.budget_units ?? samples * attempts * proposers;
  const requests = [
    ["samples", samples, ceiling?.samples],
    ["workers", workers, ceiling?.workers],
    ["budget-units", units, ceiling?.budget_units],
  ] as const;
  for (const [name, asked, most = Infinity] of requests) {
    if (asked > most)
      throw new SetupError(
        "usage_error",
        `--${name} ${asked} is above the ${most} that the architecture selection allows. Lower it.`,
      );
  }
  return { attempts, samples, workers, units, architectureId: selection?.winner ?? null, purse: new Purse(options) };
}

function readSelection(path: string): z.output<typeof selectionSchema> {
  return readUserJson(path, "the architecture selection", selectionSchema);
}
