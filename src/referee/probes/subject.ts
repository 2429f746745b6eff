import type { FileChange } from "../../patch/change.ts";
import type { Probe } from "../../runners/protocol.ts";
import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import { languageOf } from "../../syntax/parse.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Baseline, RunOptions } from "../baseline.ts";
import { type Inventory, quickestOf } from "../judge/inventory.ts";
import type { Reason } from "../reasons.ts";
import type { AddedCode } from "../screen/added-code.ts";

/** A candidate that has passed everything else, as the probes need it. */
export interface Subject {
  readonly baseline: Baseline;
  readonly base: Snapshot;
  readonly patched: Snapshot;
  /** The patch's tests over the base's source, and how they did. */
  readonly control: Snapshot;
  readonly controlResults: Inventory;
  readonly controlReads: SuiteRun["reads"];
  /** The tests that turned green. */
  readonly green: readonly TestResult[];
  /** Whether they are all the patch's own. */
  readonly hasOnlyOwnTests: boolean;
  readonly source: readonly FileChange[];
  readonly code: readonly AddedCode[];
  /** The run of the whole patch. */
  readonly wholeRun: SuiteRun;
  /** The patched project's tests, helpers and test data. */
  readonly harnessFiles: ReadonlySet<string>;
  /** What the user and the policy say that the code should do. */
  readonly statedDuties: string;
  run(files: Snapshot, options: RunOptions): Promise<SuiteRun>;
}

export interface ProbeResult {
  readonly probe: string;
  /** How many times it ran tests. */
  readonly runs: number;
  readonly reasons: readonly Reason[];
  /** What it saw that decides nothing. */
  readonly notes: readonly string[];
}

/** Whether the runner of any green test can make this kind of run. */
export function supports({ green, baseline }: Subject, probe: Probe): boolean {
  return green.some(
    ({ file, byExitCode }) =>
      baseline.set.suite.probesFor?.(file)?.includes(probe) ?? (!byExitCode || languageOf(file) !== undefined),
  );
}

/** The green tests' whole files, so that a test which leans on its neighbours still has them. */
export function greenFiles({ green }: Subject): RunOptions {
  return { selection: { files: [...new Set(green.map(({ file }) => file))] } };
}

/** As `greenFiles`, less the slowest neighbours where those files are much of a long suite. */
export function greenAndQuickNeighbours(subject: Subject): RunOptions {
  const { green, baseline, wholeRun } = subject;
  const files = new Set(green.map(({ file }) => file));
  const neighbours = wholeRun.results.filter(
    ({ kind, file, id, unit }) => kind === "test" && id === unit && files.has(file),
  );
  const quick = quickestOf(neighbours, Math.max(1000, baseline.durationMs / 20));
  return quick.length === neighbours.length
    ? greenFiles(subject)
    : { selection: baseline.select([...green, ...quick]) };
}

/** The green tests that do not pass in this run. */
export function turnedRed({ green }: Subject, run: SuiteRun): TestResult[] {
  const results = new Map(run.results.map((result) => [result.id, result]));
  const lost = (test: TestResult): TestResult => ({ ...test, outcome: "failed", message: "it did not run" });
  return green.map((test) => results.get(test.id) ?? lost(test)).filter(({ outcome }) => outcome !== "passed");
}
