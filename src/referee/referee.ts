import { basename } from "node:path";
import type { FileChange } from "../patch/change.ts";
import type { Suite, SuiteRun, TestResult } from "../runners/runner.ts";
import { once } from "../support/collections.ts";
import { type SetupCode, SetupError } from "../support/errors.ts";
import { count, listSome } from "../support/text.ts";
import type { BaseStore } from "./base-store.ts";
import { Baseline, type TestSet } from "./baseline.ts";
import { changesDependencies, screenDependencies } from "./dependencies/screen.ts";
import { runThatNeverWas, type Supply } from "./dependencies/supply.ts";
import { hearUncompared, passedUncompared } from "./dependencies/uncompared.ts";
import { Harness } from "./harness.ts";
import { HeadStart } from "./head-start.ts";
import { type Demands, type Heard, Hearing, runsFor } from "./hearing.ts";
import { unknownTests } from "./judge/contracts.ts";
import { type AsideCause, causeToSetAside } from "./judge/set-aside.ts";
import { refuseIfNotInstalled } from "./missing-dependency.ts";
import { runProbes } from "./probes/index.ts";
import { isSettled, type Reason } from "./reasons.ts";
import { Docket, type Ruling, type StepName } from "./ruling.ts";
import { type Case, type Outline, screen, screenSource } from "./screen/index.ts";
import type { Scope } from "./screen/scope.ts";
import { type Refusal, Shortcut } from "./shortcut/index.ts";

export interface Brief extends Scope {
  readonly publicTests: TestSet;
  readonly sealedTests: TestSet | undefined;
  readonly mustPass: readonly string[];
  readonly issue: string | undefined;
  /** Take no short cut to a rejection. */
  readonly cold: boolean;
  /** The packages that a patch may add, or take from a new source. */
  readonly allowedDependencies?: readonly string[];
  /** Set where we install the dependencies. */
  readonly supply?: Supply;
}

export interface Preparations {
  /** The one patch that will be examined. */
  readonly expected?: readonly FileChange[];
  readonly store?: BaseStore;
  /** Whether many candidates are to come. */
  readonly racing?: boolean;
}

export interface ExamineOptions {
  readonly mayEditTests: boolean;
  /** It is one of many, so that the first failure is enough to say of it, and a loop is cut off early. */
  readonly racing?: boolean;
  /** What is already held against the proposal. */
  readonly faults: readonly Reason[];
  readonly onStep?: (step: StepName) => void;
}

/** It names no test and no cause, since agents read reasons. The evidence has the details. */
const sealedFailure: Reason = {
  code: "sealed_test_failed",
  message: "The patch was not accepted by the sealed tests.",
};

/** The base's faults that a change to its dependencies could put right. */
const ofDependencies: readonly SetupCode[] = [
  "missing_dependency",
  "missing_plugin",
  "runner_unavailable",
  "base_cannot_run",
];

/** Knows how the base behaves, and rules on candidates against it. */
export class Referee {
  readonly brief: Brief;
  readonly baseline: Baseline;
  readonly sealedBaseline: Baseline | undefined;
  readonly harness: Harness;
  readonly #demands: Demands;
  readonly #shortcut: () => Shortcut;
  #headStart: HeadStart | undefined;
  /** Why the base could not be installed or run, if it could not. */
  #breakdown: SetupError | undefined;

  /** Reproduces the failure. */
  static async convene(brief: Brief, preparations: Preparations = {}): Promise<Referee> {
    const { base, publicTests, supply } = brief;
    const { expected, racing } = preparations;
    try {
      if (supply?.failure) throw supply.failure;
      return await Referee.#reproduce(brief, preparations);
    } catch (error) {
      if (!supply || !(error instanceof SetupError)) throw error;
      const isRepairable =
        error === supply.failure ? supply.failure.isUnresolvable : expected && ofDependencies.includes(error.code);
      if (!isRepairable || !(expected ? changesDependencies(expected, base) : racing)) throw error;
      const suite = { ...publicTests.suite, vetBase: undefined, run: async () => runThatNeverWas(error) };
      const referee = new Referee(brief, await Baseline.establish({ ...publicTests, suite }, base), undefined);
      referee.#breakdown = error;
      return referee;
    }
  }

  static async #reproduce(brief: Brief, { expected, store, racing = false }: Preparations): Promise<Referee> {
    const { base, publicTests, sealedTests, supply } = brief;
    const established = Promise.all([
      Baseline.establish(publicTests, base, await store?.find()),
      sealedTests && Baseline.establish(sealedTests, base),
    ]);
    const headStart =
      expected && !brief.cold && !supply?.isMovedBy(expected) ? new HeadStart(brief, expected) : undefined;
    if (!publicTests.files) publicTests.suite.warmUp?.(racing);
    const [baseline, sealed] = await established;
    const isEmpty = ({ run }: Baseline): boolean =>
      !run.results.some(({ kind, outcome }) => outcome === "failed" || (kind === "test" && outcome === "passed"));
    if (isEmpty(sealed ?? baseline)) {
      const which = sealed ? "the sealed tests" : "the base";
      throw new SetupError(
        "no_tests_found",
        `${publicTests.suite.name} ran no test of ${which}: none was collected, or all were skipped. Check that they run by hand.`,
      );
    }
    refuseIfNotInstalled(baseline.run.results, base, supply !== undefined);
    return new Referee(brief, baseline, sealed, headStart);
  }

  private constructor(brief: Brief, baseline: Baseline, sealed: Baseline | undefined, headStart?: HeadStart) {
    this.brief = brief;
    this.#headStart = headStart;
    this.#shortcut = once(() => new Shortcut(baseline, this.harness, this.#demands));
    this.baseline = baseline;
    this.sealedBaseline = sealed;
    this.harness = new Harness(brief.base, this.suite.rules, baseline.run);
    this.#demands = {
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
    return this.baseline.failures.filter((failure) => !this.#causeToSetAside(failure));
  }

  get setAside(): { test: string; cause: AsideCause }[] {
    const doubted = this.baseline.run.results.filter(
      ({ outcome, unit }) => outcome === "failed" || this.baseline.flaky.has(unit),
    );
    return doubted.flatMap((result) => {
      const cause = this.#causeToSetAside(result);
      return cause ? [{ test: result.id, cause }] : [];
    });
  }

  get sealedFailures(): TestResult[] {
    const flaky = this.sealedBaseline?.flaky ?? new Set<string>();
    return (
      this.sealedBaseline?.failures.filter(
        (failure) => !causeToSetAside(failure, { ...this.#demands, mustPass: [], flaky }),
      ) ?? []
    );
  }

  /** Names in `--must-pass` or the policy that match no test of the base. */
  readonly unknownTests = once((): Reason[] => {
    const { inventory } = this.baseline;
    return unknownTests(inventory, inventory, this.brief.mustPass, this.brief.policy.contracts);
  });

  /** Whether these changes to the source pass the tests most likely to refuse them. That is no verdict. */
  sift(changes: readonly FileChange[]): Promise<boolean> {
    return this.#breakdown ? Promise.resolve(false) : this.#shortcut().sift(changes, this.targets);
  }

  /** Screen, run, judge; then the sealed tests and the probes, for a candidate that is still standing. */
  async examine(changes: readonly FileChange[], options: ExamineOptions): Promise<Ruling> {
    const { onStep } = options;
    const docket = new Docket();
    onStep?.("screen");
    const context = { ...this.brief, baseRun: this.baseline.run, rules: this.suite.rules, harness: this.harness };
    const { findings, outline } = await screen(changes, context, options.mayEditTests);
    docket.record("screen", [...findings, ...options.faults]);
    if (!outline || isSettled(docket.reasons)) return docket.close();
    const { base, allowedDependencies = [], supply } = this.brief;
    docket.record("screen", screenDependencies(changes, base, allowedDependencies));
    if (isSettled(docket.reasons)) return docket.close();

    onStep?.("public_tests");
    const supplied = await supply?.vet(changes);
    docket.dependencies = supplied?.records;
    if (supplied?.findings.length) docket.record("public_tests", supplied.findings);
    if (isSettled(docket.reasons)) return docket.close();
    if (this.#breakdown) return await this.#examineUncompared(outline, docket, onStep);
    const shortcut = this.#shortcutFor(outline, options);
    const early = await shortcut?.refuse(outline.split.source, options.racing === true);
    if (early) return docket.closeEarly(early);
    const { findings: inSource, matter } = await screenSource(outline);
    docket.record("screen", inSource);
    if (isSettled(docket.reasons)) return docket.close();

    const made = await this.#runAhead(matter, options.racing ? shortcut : undefined);
    if ("objections" in made) return docket.closeEarly(made);
    const hearing = new Hearing(matter, this.baseline, this.#demands);
    const heard = await hearing.hear(made);
    Object.assign(docket.runs, heard.runs);
    docket.record("public_tests", heard.objections);
    docket.reproductions.push(...originOf(heard.fixed, "base"), ...originOf(heard.added, "patch"));
    if (isSettled(docket.reasons)) return docket.close();

    const sealed = await this.#hearSealed(matter, docket, onStep);
    if (docket.reasons.length > 0) return docket.close();

    const witness = heard.fixed.length + heard.added.length > 0 ? { hearing, heard } : sealed;
    if (witness && docket.reproductions.length > 0) {
      onStep?.("probes");
      docket.probes = await runProbes(witness.hearing.subject(witness.heard));
      const found = docket.probes.flatMap(({ reasons }) => reasons);
      docket.record("probes", witness === sealed && found.length > 0 ? [sealedFailure] : found);
    }
    if (docket.reasons.length > 0) return docket.close();
    // The probes may have shown a test to be flaky, and then it reproduces nothing.
    docket.reproductions = docket.reproductions.filter(({ test, origin }) => {
      const baseline = origin === "sealed" ? this.sealedBaseline : this.baseline;
      return !baseline?.flaky.has(baseline.inventory.get(test)?.unit ?? test);
    });
    const hasRunNoTest = !this.baseline.run.results.some(({ kind }) => kind === "test");
    const isUncompared =
      supply && hasRunNoTest && docket.reproductions.length > 0 && changesDependencies(changes, base);
    return docket.close(isUncompared ? passedUncompared(docket.runs.judged) : this.#conclusion(docket));
  }

  async #examineUncompared(outline: Outline, docket: Docket, onStep: ExamineOptions["onStep"]): Promise<Ruling> {
    const { publicTests, sealedTests } = this.brief;
    docket.record("screen", (await screenSource(outline)).findings);
    if (isSettled(docket.reasons)) return docket.close();
    const { run, objections } = await hearUncompared(publicTests, outline, this.#demands);
    docket.runs.judged = run;
    docket.record("public_tests", objections);
    if (sealedTests && !isSettled(docket.reasons)) {
      onStep?.("sealed_tests");
      const sealed = await hearUncompared(sealedTests, outline, { ...this.#demands, mustPass: [], contracts: {} });
      docket.record("sealed_tests", sealed.objections.length > 0 ? [sealedFailure] : []);
    }
    return isSettled(docket.reasons) ? docket.close() : docket.close(passedUncompared(run));
  }

  /** A lone patch that has run beside the base has all its results already. */
  #shortcutFor({ split }: Outline, { racing }: ExamineOptions): Shortcut | undefined {
    const isWanted = !this.brief.cold && this.suite.script === undefined && (racing || this.baseline.reusedFrom);
    return isWanted && split.harness.length === 0 && this.unknownTests().length === 0 ? this.#shortcut() : undefined;
  }

  /** The whole runs that the hearing can be spared, or a rejection by the first test to fail in one. */
  async #runAhead(matter: Case, shortcut: Shortcut | undefined): Promise<(SuiteRun | undefined)[] | Refusal> {
    const plans = runsFor(matter);
    const headStart = this.#headStart;
    this.#headStart = undefined;
    if (headStart) return await headStart.claim(plans, this.baseline);
    const found = await shortcut?.runWhole(matter.split.source, plans[0]);
    return found && "objections" in found ? found : [found];
  }

  async #hearSealed(
    matter: Case,
    docket: Docket,
    onStep: ExamineOptions["onStep"],
  ): Promise<{ hearing: Hearing; heard: Heard } | undefined> {
    if (!this.sealedBaseline) return undefined;
    onStep?.("sealed_tests");
    const sealedFiles = this.brief.sealedTests?.overlay.map(({ path }) => path) ?? [];
    const sourceOnly: Case = {
      ...matter,
      changes: matter.split.source,
      split: { ...matter.split, harness: [], findings: [] },
      harnessFiles: new Set([...matter.harnessFiles, ...sealedFiles]),
    };
    const hearing = new Hearing(sourceOnly, this.sealedBaseline, { ...this.#demands, mustPass: [], contracts: {} });
    const heard = await hearing.hear();
    docket.runs.sealed = heard.runs.judged;
    docket.record("sealed_tests", heard.objections.length > 0 ? [sealedFailure] : []);
    docket.reproductions.push(...originOf(heard.fixed, "sealed"));
    return { hearing, heard };
  }

  #conclusion({ reproductions }: Docket): Reason {
    const shown = reproductions.filter(({ origin }) => origin !== "sealed").map(({ test }) => test);
    if (reproductions.length === 0) {
      const flaky =
        this.baseline.flaky.size > 0 ? ` Flaky, and so no evidence: ${listSome([...this.baseline.flaky])}.` : "";
      return {
        code: "no_failure_reproduced",
        message: `Nothing got worse, but no test fails without the patch and passes with it, so no fix is claimed.${flaky}`,
      };
    }
    const what =
      shown.length > 0
        ? `${count(shown.length, "test")} that failed now ${shown.length === 1 ? "passes" : "pass"}`
        : "The sealed tests failed on the base and now pass";
    return { code: "failure_fixed", test: shown[0], message: `${what}, and nothing else got worse.` };
  }

  #causeToSetAside(failure: TestResult): AsideCause | undefined {
    return causeToSetAside(failure, { ...this.#demands, flaky: this.baseline.flaky });
  }
}

function originOf(
  tests: readonly TestResult[],
  origin: Ruling["reproductions"][number]["origin"],
): Ruling["reproductions"] {
  return tests.map(({ id }) => ({ test: id, origin }));
}
