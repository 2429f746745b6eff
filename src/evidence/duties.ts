import { z } from "zod";
import { contractFailures } from "../referee/judge/contracts.ts";
import { inventoryOf } from "../referee/judge/inventory.ts";
import type { RunRecord } from "./record.ts";

const dutySchema = z.object({
  requirement: z.string(),
  candidate_reason: z.string().nullable(),
  contract: z.array(z.string()),
  result: z.enum(["passed", "failed"]),
});
export const policyEvidenceSchema = z.record(z.string(), dutySchema).nullable();

/** How the selected candidate keeps each duty. All are read from the one run of the whole suite. */
export function policyEvidence({
  referee,
  selected,
}: Pick<RunRecord, "referee" | "selected">): z.output<typeof policyEvidenceSchema> {
  if (!referee || !selected) return null;
  const { whole, judged } = selected.ruling.runs;
  const run = inventoryOf(whole ?? judged ?? { results: [] });
  const duties = Object.entries(referee.brief.policy.contracts).map(([duty, { requirement, tests }]) => {
    const result = contractFailures(run, tests, referee.baseline.flaky)?.length === 0 ? "passed" : "failed";
    return [duty, { requirement, candidate_reason: selected.reasons?.[duty] ?? null, contract: tests, result }];
  });
  return Object.fromEntries(duties);
}
