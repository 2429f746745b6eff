import type { InstallRecord } from "../environment/install/record.ts";
import type { SuiteRun } from "../runners/runner.ts";
import type { ProbeResult } from "./probes/subject.ts";
import { arrange, isSettled, type Reason, type Verdict, verdictOf } from "./reasons.ts";

export type StepName = "screen" | "public_tests" | "sealed_tests" | "probes";
export type StepOutcome = "passed" | "failed" | "doubtful" | "not_run";

export interface Reproduction {
  readonly test: string;
  /** Whose test it is. */
  readonly origin: "base" | "patch" | "sealed";
}

export type KeptRun = Pick<SuiteRun, "results" | "executions" | "canaries" | "cutShortBy">;

/** All that the referee found out about one candidate. */
export interface Ruling {
  readonly verdict: Verdict;
  readonly reasons: readonly Reason[];
  readonly steps: Readonly<Record<StepName, StepOutcome>>;
  readonly reproductions: readonly Reproduction[];
  /** `partial` is a run of only as many tests as it took to refuse the candidate. */
  readonly runs: Readonly<Partial<Record<"partial" | "judged" | "whole" | "unpatched" | "sealed", KeptRun>>>;
  readonly probes: readonly ProbeResult[];
  /** Set where it has an environment of its own. */
  readonly dependencies?: readonly InstallRecord[];
}

/** A rejection on the word of a few tests. */
export interface Refusal {
  readonly objections: readonly Reason[];
  readonly run: SuiteRun;
}

/** Gathers a ruling step by step. */
export class Docket {
  #reasons: readonly Reason[] = [];
  readonly steps: Record<StepName, StepOutcome> = {
    screen: "not_run",
    public_tests: "not_run",
    sealed_tests: "not_run",
    probes: "not_run",
  };
  readonly runs: Partial<Record<keyof Ruling["runs"], KeptRun>> = {};
  reproductions: Reproduction[] = [];
  probes: ProbeResult[] = [];
  dependencies: Ruling["dependencies"];
  readonly #byStep = new Map<StepName, Reason[]>();

  get hasReasons(): boolean {
    return this.#reasons.length > 0;
  }

  get isSettled(): boolean {
    return isSettled(this.#reasons);
  }

  /** A step may be recorded in parts. */
  record(step: StepName, found: readonly Reason[]): void {
    this.#reasons = [...this.#reasons, ...found];
    const reasons = [...(this.#byStep.get(step) ?? []), ...found];
    this.#byStep.set(step, reasons);
    this.steps[step] = reasons.length === 0 ? "passed" : verdictOf(reasons) === "needs_review" ? "doubtful" : "failed";
  }

  closeEarly({ run, objections }: Refusal): Ruling {
    this.runs.partial = run;
    this.record("public_tests", objections);
    return this.close();
  }

  close(...last: Reason[]): Ruling {
    const reasons = arrange([...this.#reasons, ...last]);
    const { steps, runs, reproductions, probes, dependencies } = this;
    return { verdict: verdictOf(reasons), reasons, steps, runs, reproductions, probes, dependencies };
  }
}

/** For a candidate that is turned away before anything runs. */
export function turnAway(reasons: readonly Reason[]): Ruling {
  const docket = new Docket();
  docket.record("screen", reasons);
  return docket.close();
}
