import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import { once, unique } from "../../support/collections.ts";
import { foldersAbove } from "../../support/places.ts";

/** A run's results by id. */
export type Inventory = ReadonlyMap<string, TestResult>;

export function inventoryOf({ results }: Pick<SuiteRun, "results">): Inventory {
  return new Map(results.map((result) => [result.id, result]));
}

export function isPassingTest(result: TestResult | undefined): boolean {
  return result?.kind === "test" && result.outcome === "passed";
}

const everything = ".";

/** The runner's start-up and a build step stand before every test. */
export function scopeOf(group: TestResult): string {
  return group.file === "" || group.file.endsWith("package.json") ? everything : group.id;
}

/** The scopes of all the groups that a test could lie under. */
export function scopesAround({ id, file }: TestResult): string[] {
  const suites = [...id.matchAll(/::/g)].map(({ index }) => id.slice(0, index));
  return unique([everything, ...foldersAbove(file), file, ...suites]);
}

/** Looks up the tests under a group. The index is made when first needed. */
export function testsByGroup(run: Inventory): (group: TestResult) => readonly TestResult[] {
  const index = once(() => {
    const tests = [...run.values()].filter(({ kind }) => kind === "test");
    const entries = tests.flatMap((test) => scopesAround(test).map((scope) => ({ scope, test })));
    return Map.groupBy(entries, ({ scope }) => scope);
  });
  return (group) =>
    index()
      .get(scopeOf(group))
      ?.map(({ test }) => test) ?? [];
}

/** Counts the tests with one outcome among those whose ids differ only in numbers: a new row shifts such ids. */
export function tallyOfRows(run: Inventory, outcome: TestResult["outcome"]): (id: string) => number {
  const tableOf = (id: string): string => id.replace(/ #\d+/g, "").replace(/\d+/g, "");
  const tables = once(() =>
    Map.groupBy(
      [...run.values()].filter((test) => test.outcome === outcome),
      ({ id }) => tableOf(id),
    ),
  );
  return (id) => tables().get(tableOf(id))?.length ?? 0;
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
    Map.groupBy(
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

/** Beside its own duration, each test costs about this much to collect, set up and report. */
const overheadMs = 3;

/** As many of the tests as fit the budget. */
export function quickestOf(tests: readonly TestResult[], budgetMs: number): TestResult[] {
  let spentMs = 0;
  return tests
    .toSorted((a, b) => a.durationMs - b.durationMs)
    .filter(({ durationMs }) => {
      spentMs += durationMs + overheadMs;
      return spentMs <= budgetMs;
    });
}
