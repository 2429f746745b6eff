import { dirname } from "node:path";
import type { Toolchain } from "../environment/environment.ts";
import type { FileChange } from "../patch/change.ts";
import type { Execution, LimitHit } from "../sandbox/sandbox.ts";
import { isWithin } from "../support/places.ts";
import type { CompiledLanguage, Language } from "../syntax/parse.ts";
import type { Snapshot } from "../target/snapshot.ts";
import type { Covered, Sample } from "./insight.ts";
import type { FileRead, Observation, Outcome, Probe, ShimRequest, TestName, TestState } from "./protocol.ts";
import type { Workshop } from "./workshop.ts";

export type Interruption = LimitHit | "crash";

export interface TestResult extends TestName {
  readonly outcome: Outcome;
  readonly message: string;
  readonly durationMs: number;
  /** Set where the test took the runner down with it. */
  readonly interruption?: Interruption;
  /** Set where it was computing, and not waiting, when it was stopped. */
  readonly wasBusy?: boolean;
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
  extends Pick<ShimRequest, "selection" | "watched" | "harness" | "probe" | "sampling" | "glance">,
    Timing {
  /** Whether to go on with the remaining tests after this one has taken the runner down. */
  readonly survives: (id: string) => boolean;
  /** Run the selected files even where the project's own settings would not collect them. */
  readonly forceFiles?: boolean;
  /**
   * Allows a process that was started ahead. `"varied"` allows it only where that cannot make one run more like the
   * next than cold runs would be.
   */
  readonly warm?: true | "varied";
  /** Ends the run at this result. */
  readonly stopsAt?: (result: TestResult) => boolean;
  /** How long this one test may take, where that is less than usual. */
  readonly patienceFor?: (id: string) => number;
  /** Takes the place of the timing, once it is known. */
  readonly retimed?: Promise<Timing>;
  /** Ends a run whose results nobody wants any more. */
  readonly signal?: AbortSignal;
}

export interface SuiteRun {
  readonly results: readonly TestResult[];
  readonly executions: readonly Execution[];
  /** What ended the run before every test had its turn. */
  readonly cutShortBy?: TestResult;
  /** The result at which the request asked to stop. */
  readonly stoppedAt?: TestResult;
  readonly observations: readonly Observation[];
  /** How many tests that had to fail did fail. */
  readonly canaries: number;
  readonly reads: readonly FileRead[];
  readonly executed: readonly { readonly file: string; readonly lines: readonly number[] }[];
  readonly states: readonly TestState[];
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
  /** Whether the file is part of what ships, whatever its name or its folder suggests. */
  isSource?(path: string): boolean;
  /** How this change alters what the runner loads, collects or reports, if it does. */
  reconfigures(change: FileChange, patched: Snapshot, baseRun: SuiteRun): string | undefined;
}

/** A project's tests, set up from the base alone. */
export interface Suite {
  readonly name: string;
  readonly environment: string;
  readonly toolchains: readonly Toolchain[];
  /** The one file or command that is run, where the user names it. */
  readonly script?: string;
  /** What its runs do not prove, beyond what no run does. */
  readonly unchecked?: readonly string[];
  readonly rules: HarnessRules;
  /** Whether each test file has a process to itself, so that running a file alone changes nothing for it. */
  readonly isolatesFiles?: boolean;
  /** Whether a selected file or folder is this suite's to run. Absent: those in its runner's language. */
  owns?(path: string): boolean;
  /** The kinds of run that it can make of the tests in this file. Absent: all. It is free to ignore any other. */
  probesFor?(testFile: string): readonly Probe[] | undefined;
  run(files: Snapshot, request: RunRequest): Promise<SuiteRun>;
  /** Starts what warm runs will need. */
  warmUp?(forManyCandidates: boolean): void;
  /** Throws a `SetupError` where the base's run shows a fault of the environment. */
  vetBase?(run: SuiteRun): void;
}

export interface Runner {
  /** For `--runner`. */
  readonly name: string;
  /** Absent for a language that patchwarden does not parse. */
  readonly language?: Language | CompiledLanguage;
  /** Whether this text declares tests, whatever its file is called. Absent: a lone sealed file is run as a script. */
  declaresTests?(text: string): boolean;
  /** `undefined` where the project has no tests for this runner. */
  detect(base: Snapshot, workshop: Workshop): Suite | undefined;
}

export function mergeRuns(runs: readonly Partial<SuiteRun>[]): SuiteRun {
  return {
    results: runs.flatMap((run) => run.results ?? []),
    executions: runs.flatMap((run) => run.executions ?? []),
    cutShortBy: runs.find((run) => run.cutShortBy)?.cutShortBy,
    stoppedAt: runs.find((run) => run.stoppedAt)?.stoppedAt,
    observations: runs.flatMap((run) => run.observations ?? []),
    canaries: runs.reduce((sum, run) => sum + (run.canaries ?? 0), 0),
    reads: runs.flatMap((run) => run.reads ?? []),
    executed: runs.flatMap((run) => run.executed ?? []),
    states: runs.flatMap((run) => run.states ?? []),
    covered: runs.flatMap((run) => run.covered ?? []),
    samples: runs.flatMap((run) => run.samples ?? []),
    importedWatched: runs.flatMap((run) => run.importedWatched ?? []),
    importedForeign: runs.flatMap((run) => run.importedForeign ?? []),
  };
}

const severity = { passed: 0, expected_failure: 1, skipped: 2, failed: 3 } as const;

/** Where a test ran more than once, a pass never hides a failure; of two failures, the later stands. */
export function worstOfEach(results: readonly TestResult[]): TestResult[] {
  const worst = new Map<string, TestResult>();
  for (const result of results) {
    const known = worst.get(result.id);
    if (!known || severity[result.outcome] >= severity[known.outcome]) worst.set(result.id, result);
  }
  return [...worst.values()];
}

export function wasForked({ executions }: SuiteRun): boolean {
  return executions.some(({ isForked }) => isForked);
}

/** Settings in a folder with no tests, such as a fixture's or an example's, are never the runner's. */
export function standsOverTests(settingsFile: string, { results }: SuiteRun): boolean {
  const folder = dirname(settingsFile);
  return folder === "." || results.some(({ file }) => isWithin(file, folder));
}

export function wholeFile(id: string, file: string, kind: TestName["kind"]): TestName {
  return { id, file, kind, unit: id, family: id };
}
