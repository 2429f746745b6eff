import { SetupError } from "../../support/errors.ts";
import { firstLine } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { interrupted } from "../interruptions.ts";
import type { ShimRequest, TestName } from "../protocol.ts";
import { mergeRuns, type RunRequest, type SuiteRun, type TestResult, wholeFile } from "../runner.ts";
import type { Workshop } from "../workshop.ts";
import type { Build } from "./builds.ts";

/** What the Go and the Rust runner have in common. */

export const buildPlace = "/patchwarden-build";
export const baseBuildMs = 60 * 60_000;
/** How long the base's build took says nothing here, since it may have had nothing to do. */
export const candidateBuildMs = 10 * 60_000;

export function groupAt(path: string): TestName {
  return wholeFile(path, path, "group");
}

/** These shims have no JSON parser, so each line of their request is a key and a value. */
export function plainRequest(
  { token, selection, skip, probe, glance }: ShimRequest,
  more: Record<string, string>,
): string {
  const files = selection?.files.filter((file) => /\.(go|rs)$/.test(file));
  const entries = {
    token,
    // A folder stands for all that is in it.
    ...(files?.length === selection?.files.length && {
      file: files,
      unit: selection?.tests && ["", ...selection.tests.units, ...selection.tests.families],
    }),
    until: selection?.until,
    skip,
    again: probe === "again" ? "yes" : undefined,
    glance: glance ? "yes" : undefined,
    ...more,
  };
  return Object.entries(entries)
    .flatMap(([key, values]) => [values ?? []].flat().map((value) => `${key} ${value}\n`))
    .join("");
}

/** Whether the run is only for what a shim in Python or JavaScript can see. */
export function needsInsight({ probe }: RunRequest): boolean {
  return probe === "covered" || probe === "sampled";
}

/** The whole of a run whose build did not come to its own end. */
export function unfinished({ execution }: Build, workshop: Workshop): SuiteRun | undefined {
  const { ending, exitCode, durationMs } = execution;
  if (ending === "exited" && exitCode === 0) return undefined;
  const cause = ending === "exited" ? "crash" : ending === "stopped" ? "timeout" : ending;
  const culprit = interrupted(wholeFile("the build", "", "group"), cause, durationMs, execution, workshop.limits);
  return mergeRuns([{ results: [culprit], executions: [execution], cutShortBy: culprit }]);
}

/** Whether this is a Python or JavaScript project first, whose tests must not wait for another language's tools. */
export function isGuest(base: Snapshot): boolean {
  return ["pyproject.toml", "setup.py", "pytest.ini", "requirements.txt", "package.json"].some((path) =>
    base.has(path),
  );
}

export function withoutToolchain(language: string, command: string, base: Snapshot, { image }: Workshop): undefined {
  if (isGuest(base)) return undefined;
  const advice = image
    ? `which this runner cannot run in an image. Pass --test-cmd "${command}", or run on Linux with no --image`
    : `and no ${language} was found. Install it, and put it on PATH`;
  throw new SetupError("runner_unavailable", `The project has ${language} tests, ${advice}.`);
}

/** The groups that this machine cannot build, through no fault of the code. They count for no patch and against none. */
export class Wants {
  readonly #ofBase = new Map<string, TestResult>();
  readonly #signs: RegExp;

  constructor(signs: RegExp) {
    this.#signs = signs;
  }

  excuse(results: readonly TestResult[], onBase: readonly TestResult[]): TestResult[] {
    const wants = ({ outcome, message }: TestResult): boolean => outcome === "failed" && this.#signs.test(message);
    for (const result of onBase.filter(wants)) this.#ofBase.set(result.id, result);
    return results.map((result) =>
      wants(result) && this.#ofBase.has(result.id) ? { ...result, outcome: "skipped" } : result,
    );
  }

  /** `isVital`: whether a verdict would mean little without this group. */
  vet({ results }: SuiteRun, isVital: (group: TestResult) => boolean, advice: string): void {
    const ranNothing = !results.some(({ kind }) => kind === "test");
    const lost = [...this.#ofBase.values()].find((group) => ranNothing || isVital(group));
    const cause = lost?.message.split("\n").find((line) => this.#signs.test(line));
    if (cause)
      throw new SetupError(
        "missing_dependency",
        `This machine lacks what the tests need: ${firstLine(cause.replace(/^it does not build: /, ""))}. ${advice}`,
      );
  }
}
