import type { Suite } from "../../src/runners/runner.ts";
import type { Workshop } from "../../src/runners/workshop.ts";
import type { Snapshot } from "../../src/target/snapshot.ts";

type Files = Record<string, string>;

/**
 * What a file in `conformance/` exports as its default: one small project in a runner's own dialect. The project has
 * one function, which gives 41 and should give 42. Only the test `fails` calls it.
 */
export interface Fixture {
  /** The suite's name. */
  readonly name: string;
  /** The parts that `npm test` must have set up, beside the sandbox. */
  readonly needs: readonly string[];
  readonly files: Files;
  /** Absent: the suite is detected. */
  readonly suiteOf?: (base: Snapshot, workshop: Workshop) => Suite;
  /** More for the workshop's options. */
  readonly workshop?: object;
  /** The project's tests, and it has no others. A failure's message has the 41 in it. */
  readonly ids: {
    readonly passes: string;
    /** It first prints, in the runner's own words, that it has passed. */
    readonly fails: string;
    readonly skipped: string;
    /** Two rows of one parametrised test. */
    readonly passingRow: string;
    readonly failingRow: string;
    /** Any test that the runner makes around those, such as the parent of the rows, with its outcome. */
    readonly others?: Record<string, string>;
  };
  /** The file of the test `fails`. */
  readonly testFile: string;
  /** Other forms of the source, to lay over the project. */
  readonly sources: {
    readonly fixed: Files;
    /** A syntax error. */
    readonly unloadable: Files;
    /** The function ends the process with code 0. */
    readonly exits: Files;
    /** The function sleeps for an hour. */
    readonly hangs: Files;
    /** Still 41, but the assertions no longer throw. Absent where the language does not allow that. */
    readonly disarms?: Files;
  };
  /** Changes that alter what the runner loads, collects or reports. */
  readonly reconfigurations: readonly Files[];
  /** Changes to settings that do not. */
  readonly harmless?: readonly Files[];
  /** What this runner cannot do. Its page in the docs must say so too. */
  readonly cannot?: readonly ("select" | "plant canaries" | "time one test")[];
}
