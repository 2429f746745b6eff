import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import { groupBy } from "../../support/collections.ts";
import { isWithin } from "../../support/places.ts";

/** A run's results by id. */
export type Inventory = ReadonlyMap<string, TestResult>;

export function inventoryOf({ results }: Pick<SuiteRun, "results">): Inventory {
  return new Map(results.map((result) => [result.id, result]));
}

export function isPassingTest(result: TestResult | undefined): boolean {
  return result?.kind === "test" && result.outcome === "passed";
}

/** The runner's start-up and a build step stand before every test. */
export function isUnder(test: TestResult, group: TestResult): boolean {
  const coversAll = group.file === "" || group.file.endsWith("package.json") || group.id === ".";
  return coversAll || test.id.startsWith(`${group.id}::`) || isWithin(test.file, group.id);
}

/**
 * Gives tests the ids that they had in `reference`, where only the id differs. `kinOf` names the tests that may
 * stand in for each other; those of one kin are paired in order, and only if their numbers agree.
 */
export function renameAfter(
  reference: readonly TestResult[],
  results: readonly TestResult[],
  kinOf: (test: TestResult) => string | undefined,
): TestResult[] {
  const [known, present] = [reference, results].map((list) => new Set(list.map(({ id }) => id)));
  const unpaired = (
    list: readonly TestResult[],
    others: ReadonlySet<string> | undefined,
  ): Map<string | undefined, TestResult[]> =>
    groupBy(
      list.filter((test) => test.kind === "test" && !others?.has(test.id)),
      kinOf,
    );
  const [gone, fresh] = [unpaired(reference, present), unpaired(results, known)];
  const oldIds = new Map<TestResult, string | undefined>();
  for (const [kin, tests] of fresh) {
    const olds = kin === undefined ? undefined : gone.get(kin);
    if (olds?.length === tests.length) for (const [index, test] of tests.entries()) oldIds.set(test, olds[index]?.id);
  }
  return results.map((test) => (oldIds.has(test) ? { ...test, id: oldIds.get(test) ?? test.id } : test));
}

/** A failure's message without the parts that differ from run to run. */
export function signatureOf(result: TestResult | undefined): string | undefined {
  if (result?.outcome !== "failed") return undefined;
  return result.interruption ?? result.message.replace(/0x[0-9a-f]+|\/tmp\/\S+/gi, "");
}
