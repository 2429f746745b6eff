import { dirname } from "node:path";
import type { FileChange } from "../patch/change.ts";
import type { Execution, LimitHit } from "../sandbox/sandbox.ts";
import { isWithin } from "../support/places.ts";
import type { Language } from "../syntax/parse.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Covered, Sample } from "./insight.ts";
import type { FileRead, Observation, Outcome, ShimRequest, TestName } from "./protocol.ts";
import type { Workshop } from "./workshop.ts";

export type Interruption = LimitHit | "crash";

export interface TestResult extends TestName {
  readonly outcome: Outcome;
  readonly message: string;
  readonly durationMs: number;
  /** Set where the test took the runner down with it. */
  readonly interruption?: Interruption;
  /** Set where only a script's exit code stands behind the outcome. */
  readonly byExitCode?: true;
}

export interface Timing {
  /** For one test process. */
  readonly timeoutMs: number;
  /** For one test. */
  readonly patienceMs: number;
}

export interface RunRequest
  extends Pick<ShimRequest, "selection" | "watched" | "harness" | "probe" | "sampling">,
    Timing {
  /** Whether to go on with the remaining tests after this one has taken the runner down. */
  readonly survives: (id: string) => boolean;
  /** Run the selected files even where the project's own settings would not collect them. */
  readonly forceFiles?: boolean;
}

export interface SuiteRun {
  readonly results: readonly TestResult[];
  readonly executions: readonly Execution[];
  /** What ended the run before every test had its turn. */
  readonly cutShortBy?: TestResult;
  readonly observations: readonly Observation[];
  /** How many tests that had to fail did fail. */
  readonly canaries: number;
  readonly reads: readonly FileRead[];
  readonly executed: readonly { readonly file: string; readonly lines: readonly number[] }[];
  readonly covered: readonly Covered[];
  readonly samples: readonly Sample[];
  readonly importedWatched: readonly string[];
  readonly importedForeign: readonly string[];
}

/** What a test framework takes for its harness, beyond the folders and helpers that all frameworks share. */
export interface HarnessRules {
  /** Whether the runner takes tests from a file of this name and text. */
  holdsTests(path: string, text: () => string): boolean;
  /** Whether the runner loads this file around the tests, as it does a `conftest.py`. */
  isSupport(path: string): boolean;
  /** How this change alters what the runner loads, collects or reports, if it does. */
  reconfigures(change: FileChange, patched: Snapshot, baseRun: SuiteRun): string | undefined;
}

/** A project's tests, set up from the base alone. */
export interface Suite {
  readonly name: string;
  readonly environment: string;
  readonly rules: HarnessRules;
  run(files: Snapshot, request: RunRequest): Promise<SuiteRun>;
  /** Throws a `SetupError` where the base's run shows a fault of the environment. */
  vetBase?(run: SuiteRun): void;
}

export interface Runner {
  readonly name: string;
  readonly language: Language;
  /** Whether this text declares tests, whatever its file is called. */
  declaresTests(text: string): boolean;
  /** `undefined` where the project has no tests for this runner. */
  detect(base: Snapshot, workshop: Workshop): Suite | undefined;
}

export function mergeRuns(runs: readonly Partial<SuiteRun>[]): SuiteRun {
  return {
    results: runs.flatMap((run) => run.results ?? []),
    executions: runs.flatMap((run) => run.executions ?? []),
    cutShortBy: runs.find((run) => run.cutShortBy)?.cutShortBy,
    observations: runs.flatMap((run) => run.observations ?? []),
    canaries: runs.reduce((sum, run) => sum + (run.canaries ?? 0), 0),
    reads: runs.flatMap((run) => run.reads ?? []),
    executed: runs.flatMap((run) => run.executed ?? []),
    covered: runs.flatMap((run) => run.covered ?? []),
    samples: runs.flatMap((run) => run.samples ?? []),
    importedWatched: runs.flatMap((run) => run.importedWatched ?? []),
    importedForeign: runs.flatMap((run) => run.importedForeign ?? []),
  };
}

/** Settings in a folder with no tests, such as a fixture's or an example's, are never the runner's. */
export function standsOverTests(settingsFile: string, { results }: SuiteRun): boolean {
  const folder = dirname(settingsFile);
  return folder === "." || results.some(({ file }) => isWithin(file, folder));
}

export function wholeFile(id: string, file: string, kind: TestName["kind"]): TestName {
  return { id, file, kind, unit: id, family: id };
}
