/**
 * What patchwarden and the shim inside a test runner say to each other. The request arrives as JSON on the shim's
 * standard input. Each report is a line on file descriptor 3: the request's token, a space, and JSON.
 */

import type { Covered, Sample, Sampling } from "./insight.ts";

export type Outcome = "passed" | "failed" | "skipped" | "expected_failure";

export interface TestName {
  readonly id: string;
  /** Relative to the project. */
  readonly file: string;
  /** A `group` is a file, class or suite: it passes when it loads and its own set-up works. */
  readonly kind: "test" | "group";
  /** The id to select in order to run it again. For a subtest, that is the test around it. */
  readonly unit: string;
  /** Shared by the tests that one piece of code makes from several inputs. */
  readonly family: string;
}

/**
 * - `again`: run each test twice in one process and in another order, then once more rigged to fail.
 * - `disguised`: hide the signs of a test run from the lines that the patch adds.
 * - `traced`: report which of those lines run, and what they return.
 * - `covered`: report which lines of the source each test runs.
 * - `sampled`: report what one function answers to inputs like those that the tests give it.
 */
export type Probe = "again" | "disguised" | "traced" | "covered" | "sampled";

export interface Selection {
  readonly files: readonly string[];
  /** Absent: every test in the files. */
  readonly tests?: { readonly units: readonly string[]; readonly families: readonly string[] };
  /** Nothing runs after the last of these units. */
  readonly until?: readonly string[];
}

export interface ShimRequest {
  readonly token: string;
  readonly selection?: Selection;
  /** Tests and groups that an interrupted process has already dealt with. */
  readonly skip: readonly string[];
  /** The source files that the patch changes, each with the lines that it adds. */
  readonly watched: Readonly<Record<string, readonly number[]>>;
  /** The code files of the test harness. */
  readonly harness: readonly string[];
  readonly probe?: Probe;
  readonly sampling?: Sampling;
  /** The run can only count against a candidate, so it needs no canaries, no log and no orderly end. */
  readonly glance?: boolean;
  /** For a process that was started ahead: the files to rewrite before anything is loaded, in base64. */
  readonly edits?: Readonly<Record<string, string>>;
}

export type ObservationKind =
  | "canary_passed"
  | "report_forged"
  | "runner_patched"
  | "skip_from_source"
  | "exit_from_source"
  | "equals_anything"
  | "loose_equality"
  | "installed_copy";

export interface Observation {
  readonly kind: ObservationKind;
  readonly detail: string;
  readonly file?: string;
  readonly line?: number;
}

export interface FileRead {
  readonly path: string;
  /** The project file whose code was nearest to the read. */
  readonly by: string;
  /** The nearest line that the patch adds, where one led to the read. */
  readonly via?: { readonly file: string; readonly line: number };
}

/** Checksums of what a failing test found around it, by module. */
export interface TestState {
  readonly unit: string;
  readonly digests: Readonly<Record<string, number>>;
}

export type Report =
  | { readonly type: "start"; readonly test: TestName }
  | {
      readonly type: "result";
      readonly test: TestName;
      readonly outcome: Outcome;
      readonly message: string;
      readonly durationMs: number;
      /** Output that the runner captured, and that the sandbox therefore did not see. */
      readonly capturedBytes?: number;
    }
  | { readonly type: "canary"; readonly file: string; readonly outcome: Outcome }
  | ({ readonly type: "observation" } & Observation)
  | ({ readonly type: "read" } & FileRead)
  | ({ readonly type: "covered" } & Covered)
  | ({ readonly type: "sample" } & Sample)
  | { readonly type: "executed"; readonly file: string; readonly lines: readonly number[] }
  | ({ readonly type: "state" } & TestState)
  /** The watched files that were imported, and the modules imported from outside the project. */
  | { readonly type: "imports"; readonly watched: readonly string[]; readonly foreign: readonly string[] }
  /** The runner came to its own end. */
  | { readonly type: "end"; readonly failure?: string };
