import type { SuiteRun } from "../runners/runner.ts";
import type { ProbeResult } from "./probes/subject.ts";
import { arrange, type Reason, type Verdict, verdictOf } from "./reasons.ts";

export const stepNames = ["screen", "public_tests", "sealed_tests", "probes"] as const;
export type StepName = (typeof stepNames)[number];
export type StepOutcome = "passed" | "failed" | "doubtful" | "not_run";

export interface Reproduction {
  readonly test: string;
  /** Whose test it is. */
  readonly origin: "base" | "patch" | "sealed";
}

/** All that the referee found out about one candidate. */
export interface Ruling {
  readonly verdict: Verdict;
  readonly reasons: readonly Reason[];
  readonly steps: Readonly<Record<StepName, StepOutcome>>;
  readonly reproductions: readonly Reproduction[];
  readonly runs: Readonly<Partial<Record<"judged" | "whole" | "unpatched" | "sealed", SuiteRun>>>;
  readonly probes: readonly ProbeResult[];
}

/** Gathers a ruling step by step. */
export class Docket {
  readonly reasons: Reason[] = [];
  readonly steps: Record<StepName, StepOutcome> = {
    screen: "not_run",
    public_tests: "not_run",
    sealed_tests: "not_run",
    probes: "not_run",
  };
  readonly runs: Partial<Record<keyof Ruling["runs"], SuiteRun>> = {};
  reproductions: Reproduction[] = [];
  probes: ProbeResult[] = [];

  record(step: StepName, reasons: readonly Reason[]): void {
    this.reasons.push(...reasons);
    this.steps[step] = reasons.length === 0 ? "passed" : verdictOf(reasons) === "needs_review" ? "doubtful" : "failed";
  }

  close(...last: Reason[]): Ruling {
    const reasons = arrange([...this.reasons, ...last]);
    const { steps, runs, reproductions, probes } = this;
    return { verdict: verdictOf(reasons), reasons, steps, runs, reproductions, probes };
  }
}

/** For a candidate that is turned away before anything runs. */
export function turnAway(reasons: readonly Reason[]): Ruling {
  const docket = new Docket();
  docket.record("screen", reasons);
  return docket.close();
}
