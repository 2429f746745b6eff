import { inventoryOf, isPassingTest } from "../referee/judge/inventory.ts";
import { reproductions } from "../referee/judge/reproduction.ts";
import type { Referee } from "../referee/referee.ts";
import type { TestResult } from "../runners/runner.ts";
import { firstLine, listSome, shorten } from "../support/text.ts";

/** What the model says of its test. */
export interface Claim {
  readonly path: string;
  /** The kind of error that the defect causes in it. */
  readonly error: string;
}

const failedAssertion = /^(AssertionError|assert |Failed: DID NOT RAISE)/;
const brokenTest = /^(Syntax|Indentation|Tab|Import|ModuleNotFound|Name|Reference)Error\b|fixture '.*' not found/;

/** Why these results of a run on the base do not show the issue's defect, if they do not. */
export function faultInFailures(all: readonly TestResult[], { path, error }: Claim, issue: string): string | undefined {
  const results = all.filter(({ file }) => file === path);
  const failures = results.filter(({ outcome }) => outcome === "failed");
  const quote = ({ message }: TestResult): string => shorten(message.trim(), 600);
  const interrupted = failures.find(({ interruption }) => interruption);
  if (interrupted) return `${interrupted.id} does not finish: ${quote(interrupted)}`;
  // A parent fails along with its subtest, and only the subtest says why.
  const red = failures.filter(({ kind, message }) => kind === "test" && message !== "a subtest failed");
  if (red.length === 0) {
    if (failures[0]) return `${path} does not load: ${quote(failures[0])}`;
    return results.some(isPassingTest) ? `${path} passes, so it shows no defect` : `The runner ran no test of ${path}`;
  }
  for (const test of red) {
    const isAssertion = failedAssertion.test(test.message);
    const kind = isAssertion ? "AssertionError" : (/^(?:\w+\.)*(\w+)/.exec(test.message)?.[1] ?? "");
    // A name that is missing may be the very defect, but then the issue says so.
    const isReported = (name: string): boolean => issue.includes(kind) && issue.includes(name);
    const isBroken = brokenTest.test(test.message) && !isReported(kind);
    if (!isAssertion && (isBroken || lacksAName(test, (name) => !isReported(name))))
      return `${test.id} fails for a syntax error, a bad import or a name that does not exist: ${quote(test)}`;
    if (kind !== error.trim().split(".").at(-1))
      return `${test.id} was to fail with ${firstLine(error)}, but fails with ${quote(test)}`;
  }
  return undefined;
}

/** By the judge's own rule for a patch's tests: would it be no reproduction, even if a patch turned it green? */
function lacksAName(test: TestResult, isNewName: (name: string) => boolean): boolean {
  const only = (...results: TestResult[]): ReturnType<typeof inventoryOf> => inventoryOf({ results });
  const patched = only({ ...test, outcome: "passed" });
  return reproductions({ base: only(), unpatched: only(test), patched, isNewName }).length === 0;
}

/** What is wrong with the test as a part of the whole suite. `after` knows the base with it, and `before` without. */
export function faultInSuite(before: Referee, after: Referee, { path }: Claim): string | undefined {
  const { inventory, flaky, run } = after.baseline;
  if (run.results.some(({ file, unit }) => file === path && flaky.has(unit))) return `${path} fails only now and then`;
  const disturbed = before.baseline.run.results.filter(
    (test) => isPassingTest(test) && !isPassingTest(inventory.get(test.id)) && !flaky.has(test.unit),
  );
  if (disturbed.length > 0) return `With ${path}, other tests stop passing: ${listSome(disturbed.map(({ id }) => id))}`;
  if (after.targets.some(({ file }) => file === path)) return undefined;
  const aside = after.setAside.find(({ test }) => inventory.get(test)?.file === path);
  return aside ? `${aside.test} does not count (${aside.cause})` : `${path} does not fail in a run of the whole suite`;
}
