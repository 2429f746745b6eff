import { basename } from "node:path";
import type { FileChange } from "../../patch/change.ts";
import { pathMatcher } from "../../policy/patterns.ts";
import { isDocument } from "../../referee/harness.ts";
import type { Referee } from "../../referee/referee.ts";
import type { Workshop } from "../../runners/workshop.ts";
import type { Execution } from "../../sandbox/sandbox.ts";
import { unique } from "../../support/collections.ts";
import { messageOf } from "../../support/errors.ts";
import { firstLine, listSome } from "../../support/text.ts";

/** Where a claim is tried, and on what. */
export interface Stage {
  readonly referee: Referee;
  readonly workshop: Workshop;
  /** The fix; none for the base itself. */
  readonly changes: readonly FileChange[];
}

export interface Act {
  readonly command: string;
  readonly exercises: readonly string[];
  /** The files that the claim is measured by. */
  readonly yardstick: readonly string[];
  readonly timeout_seconds: number;
  readonly env?: Readonly<Record<string, string>>;
}

export type Performance =
  | { readonly problem: string; readonly execution?: Execution }
  | { readonly problem?: undefined; readonly execution: Execution };

/** These can give a command such as `npm run demo` another meaning. */
const launcher =
  /^(package\.json|\.npmrc|(GNU)?makefile|justfile|pyproject\.toml|setup\.(py|cfg)|tox\.ini|Cargo\.toml|pom\.xml|(site|user)customize\.py)$/i;

/**
 * Runs the command over the base and the fix's changes to the code that it exercises. The policy lists what a fix may
 * change, and not what it may not, so that a helper of the script which nobody thought of is out of reach too.
 */
export async function perform(act: Act, { referee, workshop, changes }: Stage): Promise<Performance> {
  const { base, supply } = referee.brief;
  const absent = act.yardstick.find((pattern) => ![...base.paths].some(pathMatcher([pattern])));
  if (absent) return { problem: `the policy names ${absent}, which the base does not have` };

  const [isYardstick, isExercised] = [pathMatcher(act.yardstick), pathMatcher(act.exercises)];
  const edited = changes.map(({ path }) => path).filter((path) => isYardstick(path) || launcher.test(basename(path)));
  if (edited.length > 0) return { problem: `the patch changes ${listSome(edited)}, by which it is judged` };
  const source = changes.filter((change) => referee.harness.roleOfChange(change) === "source");
  const foreign = source.map(({ path }) => path).filter((path) => !isExercised(path) && !isDocument(path));
  if (foreign.length > 0)
    return { problem: `the patch changes ${listSome(foreign)}, which is not among the paths that it exercises` };

  try {
    const files = base.with(source.filter(({ path }) => isExercised(path)));
    // A fix to code that is compiled as it is installed has packages of its own.
    const own = (await supply?.workshopFor(files)) ?? workshop;
    const execution = await own.run(files, {
      command: ["/bin/sh", "-c", act.command],
      env: act.env,
      toolchains: unique([...(own === workshop ? referee.suite.toolchains : []), ...own.toolchains()]),
      timeoutMs: Math.ceil(act.timeout_seconds * 1000),
    });
    const { ending, exitCode } = execution;
    if (ending !== "exited") return { execution, problem: `it was ended (${ending.replace("_", " ")})` };
    return exitCode === 0 ? { execution } : { execution, problem: `it exited with ${exitCode}` };
  } catch (error) {
    // The verdict stands, even if the run's time is up.
    return { problem: `it could not be run (${firstLine(messageOf(error))})` };
  }
}
