import { distance } from "fastest-levenshtein";
import { type Case, passes, quoted, runCase } from "../../runners/snippet/cases.ts";
import type { Outcome } from "../../runners/snippet/outcome.ts";
import type { Execute } from "../../runners/snippet/runtime.ts";
import type { Stop } from "../../runners/snippet/shim/messages.mts";
import { SetupError } from "../../support/errors.ts";
import { count } from "../../support/text.ts";
import type { Reason, ReasonCode } from "../reasons.ts";
import { Docket, type Ruling } from "../ruling.ts";
import { failureIn, type Placing } from "./cause.ts";
import { findRecital } from "./recital.ts";

export interface Program {
  readonly code: string;
  readonly place: Placing;
}

/** The original, and how it did in each case. */
export interface Reproduced extends Program {
  readonly cases: readonly Case[];
  readonly before: readonly Outcome[];
}

export interface Heard {
  readonly ruling: Ruling;
  /** Shorter than the cases where one of them settled the matter at a limit. */
  readonly after: readonly Outcome[];
}

const codesOfStops: Readonly<Partial<Record<Stop, ReasonCode>>> = {
  step_limit: "timeout",
  timeout: "timeout",
  output_limit: "output_limit",
  memory_limit: "memory_limit",
  host_call: "forbidden_access",
  crash: "runner_crashed",
};

const commonModules = "collections datetime decimal functools itertools json math random statistics string time";

/** A failure that is our own doing shows no bug, so it is a `SetupError`. */
export async function reproduce(original: Program, cases: readonly Case[], execute: Execute): Promise<Reproduced> {
  const before: Outcome[] = [];
  for (const testCase of cases) {
    const outcome = await runCase(execute, original.code, testCase);
    const { refusal, stop } = outcome;
    const isTypo = (name: string): boolean =>
      name !== "path" && commonModules.split(" ").some((known) => distance(known, name) <= (known.length > 5 ? 2 : 1));
    if (refusal ? !(refusal.kind === "import" && isTypo(refusal.name)) : stop === "host_call" || stop === "crash") {
      throw new SetupError(
        "base_cannot_run",
        `The original cannot be judged as a snippet: it ${failureIn(testCase, outcome, original.place)}. Take that part out, or use \`patchwarden repair\` on a project with tests.`,
      );
    }
    before.push(outcome);
  }
  return { ...original, cases, before };
}

export function failingIn({ cases, before }: Reproduced): { testCase: Case; outcome: Outcome }[] {
  return cases.flatMap((testCase, at) => {
    const outcome = before[at];
    return outcome && !passes(testCase, outcome) ? [{ testCase, outcome }] : [];
  });
}

/** The verdict is made here, from what the runs printed. No run knows what it should have. */
export async function hear(
  base: Reproduced,
  candidate: Program,
  execute: Execute,
  faults: readonly Reason[] = [],
): Promise<Heard> {
  const docket = new Docket();
  docket.record("screen", faults);
  const failing = new Set(failingIn(base).map(({ testCase }) => testCase));
  const runs: { testCase: Case; after: Outcome }[] = [];
  for (const testCase of base.cases) {
    const after = await runCase(execute, candidate.code, testCase);
    runs.push({ testCase, after });
    // Waiting out the limit again would tell nothing new.
    if (after.stop === "timeout" || after.stop === "step_limit") break;
  }
  const objections = runs
    .filter(({ testCase, after }) => !passes(testCase, after))
    .map(({ testCase, after }) => ({
      code: codeFor(after) ?? (failing.has(testCase) ? "still_failing" : "regression"),
      test: testCase.name,
      message: `In ${quoted(testCase.name)}, the candidate ${failureIn(testCase, after, candidate.place)}.`,
    }));
  docket.record("public_tests", objections);
  const close = (...last: Reason[]): Heard => ({
    ruling: docket.close(...last),
    after: runs.map(({ after }) => after),
  });
  if (docket.hasReasons) return close();
  if (failing.size === 0) return close(nothingBroken(base));
  const fixed = runs.filter(({ testCase }) => failing.has(testCase) && testCase.expected?.trim());
  if (fixed.length === 0) return close(nothingExpected);

  const recital = await findRecital({
    original: base.code,
    candidate: candidate.code,
    cases: base.cases,
    fixed,
    execute,
  });
  docket.record("probes", recital ? [recital] : []);
  if (recital) return close();
  docket.reproductions = fixed.map(({ testCase }) => ({ test: testCase.name, origin: "base" }));
  const message = `The original fails ${failing.size} of ${count(base.cases.length, "case")}, and the candidate passes every one.`;
  return close({ code: "failure_fixed", test: fixed[0]?.testCase.name, message });
}

const nothingExpected: Reason = {
  code: "no_expected_output",
  message:
    "The error is gone, but nothing says what the program should print where it failed, so no fix is claimed. Give a case with its expected_stdout.",
};

export function nothingBroken({ cases }: Reproduced): Reason {
  return cases.some(({ expected }) => expected !== undefined)
    ? {
        code: "no_failure_reproduced",
        message: "The original already passes every case, so no fix is claimed. Add a case that shows the bug.",
      }
    : {
        code: "no_expected_output",
        message:
          "The original runs without an error, and nothing says what it should print, so no fix is claimed. Give a case with its expected_stdout.",
      };
}

function codeFor({ stop, refusal }: Outcome): ReasonCode | undefined {
  if (refusal) return refusal.kind === "import" ? "forbidden_import" : "forbidden_access";
  return stop && codesOfStops[stop];
}
