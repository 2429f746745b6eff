import { selectsTest } from "../../policy/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import type { TestResult } from "../../runners/runner.ts";
import { didYouMean, listSome } from "../../support/text.ts";
import type { Reason } from "../reasons.ts";
import { type Inventory, isPassingTest } from "./inventory.ts";
import { concerns } from "./set-aside.ts";

export function unknownTests(
  base: Inventory,
  whole: Inventory,
  mustPass: readonly string[],
  contracts: Policy["contracts"],
): Reason[] {
  const results = [...base.values(), ...whole.values()];
  const named = [
    ...mustPass.map((name) => ({ name, by: "--must-pass" })),
    ...Object.entries(contracts).flatMap(([duty, { tests }]) =>
      tests.map((name) => ({ name, by: `The contract ${duty}` })),
    ),
  ];
  // While a file fails to load, nobody can say which tests it holds.
  const isKnown = (name: string): boolean =>
    results.some(({ id }) => selectsTest(name, id)) || [...whole.values()].some((one) => concerns(name, one));
  return named
    .filter(({ name }) => !isKnown(name))
    .map(({ name, by }) => {
      const hint =
        didYouMean(
          name,
          results.map(({ id }) => id),
        ) || " `patchwarden check --json` lists the ids.";
      return { code: "unknown_test", test: name, message: `${by} names ${name}, which is no test here.${hint}` };
    });
}

/** A named test that never counted, on the base either, shows in no comparison of the two runs. */
export function namedButIdle(run: Inventory, mustPass: readonly string[]): Reason[] {
  return mustPass.flatMap((name): Reason[] => {
    const named = [...run.values()].filter(({ id, kind }) => kind === "test" && selectsTest(name, id));
    if (named.length === 0 || named.some(({ outcome }) => outcome === "passed" || outcome === "failed")) return [];
    const message = `--must-pass names ${name}, which is skipped or expected to fail, and that is no pass.`;
    return [{ code: "test_skipped", test: name, message }];
  });
}

/** The results that keep a duty from being proved; `undefined` where none of its tests ran. */
export function contractFailures(
  run: Inventory,
  tests: readonly string[],
  flaky: ReadonlySet<string>,
): TestResult[] | undefined {
  const covered = tests.map((name) => [...run.values()].filter((result) => concerns(name, result)));
  const failures = covered.flat().filter(({ outcome, unit }) => outcome === "failed" && !flaky.has(unit));
  return failures.length > 0 || covered.every((results) => results.some(isPassingTest)) ? failures : undefined;
}

export function brokenContracts(run: Inventory, contracts: Policy["contracts"], flaky: ReadonlySet<string>): Reason[] {
  return Object.entries(contracts).flatMap(([duty, { requirement, tests }]): Reason[] => {
    const failures = contractFailures(run, tests, flaky);
    if (failures?.length === 0) return [];
    const what = failures ? `Failing: ${listSome(failures.map(({ id }) => id))}.` : "Its tests did not run and pass.";
    return [
      {
        code: "contract_failure",
        test: failures?.[0]?.id ?? tests[0],
        message: `The duty ${duty} ("${requirement}") is not met. ${what}`,
      },
    ];
  });
}
