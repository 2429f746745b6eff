import { basename } from "node:path";
import type { FileChange } from "../patch/change.ts";
import type { Suite, TestResult } from "../runners/runner.ts";
import { once } from "../support/collections.ts";
import type { SetupError } from "../support/errors.ts";
import type { Baseline } from "./baseline.ts";
import type { Brief } from "./brief.ts";
import { Examination, type ExamineOptions } from "./examination.ts";
import { Harness } from "./harness.ts";
import type { HeadStart } from "./head-start.ts";
import { unknownTests } from "./judge/contracts.ts";
import { type AsideCause, causeToSetAside, type Demands, sealedDemands } from "./judge/set-aside.ts";
import type { Reason } from "./reasons.ts";
import type { Ruling } from "./ruling.ts";
import { Shortcut } from "./shortcut/index.ts";

interface Circumstances {
  readonly sealedBaseline?: Baseline;
  readonly headStart?: HeadStart;
  readonly breakdown?: SetupError;
}

/** Knows how the base behaves, and rules on candidates against it. */
export class Referee {
  readonly brief: Brief;
  readonly baseline: Baseline;
  readonly sealedBaseline: Baseline | undefined;
  readonly harness: Harness;
  readonly demands: Demands;
  /** Why the base could not be installed or run, if it could not. */
  readonly breakdown: SetupError | undefined;
  readonly #shortcut = once(() => new Shortcut(this.baseline, this.harness, this.demands));
  #headStart: HeadStart | undefined;

  constructor(brief: Brief, baseline: Baseline, { sealedBaseline, headStart, breakdown }: Circumstances) {
    this.brief = brief;
    this.baseline = baseline;
    this.sealedBaseline = sealedBaseline;
    this.breakdown = breakdown;
    this.#headStart = headStart;
    this.harness = new Harness(brief.base, this.suite.rules, baseline.run);
    this.demands = {
      mustPass: brief.mustPass,
      knownFailures: brief.policy.known_failures,
      withheld: brief.target.hiddenSecrets.map((path) => basename(path)),
      contracts: brief.policy.contracts,
    };
  }

  get suite(): Suite {
    return this.brief.publicTests.suite;
  }

  /** The base's public failures that a patch has to fix. */
  get targets(): TestResult[] {
    return failuresThatCount(this.baseline, this.demands);
  }

  get sealedFailures(): TestResult[] {
    return this.sealedBaseline ? failuresThatCount(this.sealedBaseline, sealedDemands(this.demands)) : [];
  }

  get setAside(): { test: string; cause: AsideCause }[] {
    const { run, flaky } = this.baseline;
    const expectations = { ...this.demands, flaky };
    return run.results
      .filter(({ outcome, unit }) => outcome === "failed" || flaky.has(unit))
      .flatMap((result) => {
        const cause = causeToSetAside(result, expectations);
        return cause ? [{ test: result.id, cause }] : [];
      });
  }

  /** Names in `--must-pass` or the policy that match no test of the base. */
  readonly unknownTests = once((): Reason[] => {
    const { inventory } = this.baseline;
    return unknownTests(inventory, inventory, this.brief.mustPass, this.brief.policy.contracts);
  });

  /** Whether these changes to the source pass the tests most likely to refuse them. That is no verdict. */
  sift(changes: readonly FileChange[]): Promise<boolean> {
    return this.breakdown ? Promise.resolve(false) : this.#shortcut().sift(changes, this.targets);
  }

  examine(changes: readonly FileChange[], options: ExamineOptions): Promise<Ruling> {
    const headStart = this.#headStart;
    this.#headStart = undefined;
    // A lone patch that has run beside the base has all its results already.
    const wantsShortcut = !this.brief.cold && (options.racing || this.baseline.reusedFrom);
    const mayHaveOne = wantsShortcut && this.suite.script === undefined && this.unknownTests().length === 0;
    return new Examination(this, options, { headStart, shortcut: mayHaveOne ? this.#shortcut : undefined }).of(changes);
  }
}

function failuresThatCount({ failures, flaky }: Baseline, demands: Demands): TestResult[] {
  const expectations = { ...demands, flaky };
  return failures.filter((failure) => !causeToSetAside(failure, expectations));
}
