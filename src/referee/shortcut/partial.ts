import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import type { Baseline } from "../baseline.ts";
import { contractFailures } from "../judge/contracts.ts";
import { inventoryOf } from "../judge/inventory.ts";
import { type Judgement, judge } from "../judge/judge.ts";
import type { Demands } from "../judge/set-aside.ts";

/** Puts the usual judge to work on a run of a few tests. It says nothing of any other that the base has. */
export function judgePart(
  run: SuiteRun,
  asked: readonly TestResult[],
  baseline: Baseline,
  demands: Demands,
): Judgement {
  const { inventory, flaky } = baseline;
  const ids = new Set(asked.map(({ id }) => id));
  const judged = inventoryOf({
    results: run.results.filter(({ id, kind }) => ids.has(id) || kind === "group" || !inventory.has(id)),
  });
  const base = inventoryOf({ results: [...asked, ...[...judged.keys()].flatMap((id) => inventory.get(id) ?? [])] });
  const broken = Object.entries(demands.contracts).filter(
    ([, { tests }]) => contractFailures(judged, tests, flaky)?.length,
  );
  const split = { source: [], harness: [], moves: new Map(), findings: [] };
  const trial = { base, judged, whole: judged, unpatched: undefined, reproductions: [], split };
  const { comparison, objections } = judge(trial, { ...demands, flaky }, Object.fromEntries(broken));
  return { comparison, objections: objections.filter(({ code }) => code !== "unknown_test") };
}
