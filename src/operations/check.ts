import { z } from "zod";
import { runResultSchema } from "../evidence/result.ts";
import { reportable, tally } from "../evidence/tally.ts";
import { brokenContracts } from "../referee/judge/contracts.ts";
import { nothingCouldRun } from "../referee/judge/set-aside.ts";
import { arrange, type Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import type { TestResult } from "../runners/runner.ts";
import { count, firstLine } from "../support/text.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { takeRoad } from "./road.ts";

const checkResultSchema = runResultSchema.extend({
  passed: z.boolean(),
  tests: z.array(z.object({ id: z.string(), outcome: z.string(), message: z.string() })),
});

export type CheckResult = z.output<typeof checkResultSchema>;

/** Runs the tests and the contracts as they stand. Green is `unproven`, since no fix is claimed. */
export const check = defineOperation(runOptions, checkResultSchema, async (options, context) => {
  let results: readonly TestResult[] = [];
  const result = await takeRoad("check", options, context, async (session, target) => {
    const { referee } = await session.reproduce(session.pin(target));
    results = referee.baseline.run.results;
    return reasonsOf(referee);
  });
  return {
    ...result,
    passed: result.verdict === "unproven",
    tests: reportable(results).map(({ id, outcome, message }) => ({ id, outcome, message })),
  };
});

export function reasonsOf({ baseline, brief, targets, sealedFailures, unknownTests, demands }: Referee): Reason[] {
  const { inventory, flaky, run } = baseline;
  const failures: Reason[] = [
    ...unknownTests(),
    ...brokenContracts(inventory, brief.policy.contracts, flaky),
    ...targets.map(
      ({ id, file, message }): Reason => ({
        code: "test_failed",
        test: id,
        file: file || undefined,
        message: `${id} fails: ${firstLine(message)}`,
      }),
    ),
    ...(sealedFailures.length > 0
      ? [{ code: "sealed_test_failed", message: "The sealed tests do not pass." } as const]
      : []),
  ];
  return failures.length > 0
    ? arrange(failures)
    : [
        nothingCouldRun(run.results, demands) ?? {
          code: "tests_pass",
          message: `${count(tally(run.results).passed, "test")} passed, and none that counts failed.`,
        },
      ];
}
