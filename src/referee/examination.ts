import type { FileChange } from "../patch/change.ts";
import type { SuiteRun, TestResult } from "../runners/runner.ts";
import type { SetupError } from "../support/errors.ts";
import { count, listSome } from "../support/text.ts";
import type { Baseline } from "./baseline.ts";
import type { Brief } from "./brief.ts";
import { changesDependencies, screenDependencies } from "./dependencies/screen.ts";
import { reconfigured, type Supply } from "./dependencies/supply.ts";
import { hearUncompared, passedUncompared } from "./dependencies/uncompared.ts";
import type { Harness } from "./harness.ts";
import type { HeadStart } from "./head-start.ts";
import { type Heard, Hearing } from "./hearing.ts";
import { type Demands, nothingCouldRun, sealedDemands } from "./judge/set-aside.ts";
import { runsFor } from "./planned-runs.ts";
import { runProbes } from "./probes/index.ts";
import type { Reason } from "./reasons.ts";
import { Docket, type Refusal, type Reproduction, type Ruling, type StepName } from "./ruling.ts";
import { type Case, type Outline, screen, screenSource } from "./screen/index.ts";
import type { Shortcut } from "./shortcut/index.ts";

export interface ExamineOptions {
  readonly mayEditTests: boolean;
  /** It is one of many, so that the first failure is enough to say of it, and a loop is cut off early. */
  readonly racing?: boolean;
  /** What is already held against the proposal. */
  readonly faults: readonly Reason[];
  readonly onStep?: (step: StepName) => void;
}

/** What is known before any candidate comes. */
interface Knowledge {
  readonly brief: Brief;
  readonly baseline: Baseline;
  readonly sealedBaseline: Baseline | undefined;
  readonly harness: Harness;
  readonly demands: Demands;
  readonly breakdown: SetupError | undefined;
}

/** Ways to save time. Neither can make a candidate verified. */
interface Aids {
  readonly headStart: HeadStart | undefined;
  readonly shortcut: (() => Shortcut) | undefined;
}

interface Testimony {
  readonly hearing: Hearing;
  readonly heard: Heard;
}

/** It names no test and no cause, since agents read reasons. The evidence has the details. */
const sealedFailure: Reason = {
  code: "sealed_test_failed",
  message: "The patch was not accepted by the sealed tests.",
};

/** Takes one candidate through the steps, for as long as it stands. */
export class Examination {
  readonly #known: Knowledge;
  readonly #options: ExamineOptions;
  readonly #aids: Aids;
  readonly #docket = new Docket();

  constructor(known: Knowledge, options: ExamineOptions, aids: Aids) {
    this.#known = known;
    this.#options = options;
    this.#aids = aids;
  }

  async of(changes: readonly FileChange[]): Promise<Ruling> {
    const docket = this.#docket;
    const outline = await this.#screen(changes);
    if (!outline || docket.isSettled) return docket.close();
    this.#options.onStep?.("public_tests");
    await this.#install(outline);
    if (docket.isSettled) return docket.close();
    if (this.#known.breakdown) return await this.#hearUncompared(outline);

    const shortcut = outline.split.harness.length === 0 ? this.#aids.shortcut?.() : undefined;
    const early = await shortcut?.refuse(outline.split.source, this.#options.racing === true);
    if (early) return docket.closeEarly(early);
    const matter = await this.#read(outline);
    if (docket.isSettled) return docket.close();
    const made = await this.#runAhead(matter, shortcut);
    if ("objections" in made) return docket.closeEarly(made);
    const inPublic = await this.#hearPublic(matter, made);
    if (docket.isSettled) return docket.close();

    const inSecret = await this.#hearSealed(matter);
    if (docket.hasReasons) return docket.close();
    await this.#probe(inPublic, inSecret);
    return docket.hasReasons ? docket.close() : docket.close(this.#conclusion(changes));
  }

  async #screen(changes: readonly FileChange[]): Promise<Outline | undefined> {
    const { brief, baseline, harness } = this.#known;
    const { onStep, mayEditTests, faults } = this.#options;
    onStep?.("screen");
    const context = { ...brief, baseRun: baseline.run, rules: brief.publicTests.suite.rules, harness };
    const { findings, outline } = await screen(changes, context, mayEditTests);
    this.#docket.record("screen", [...findings, ...faults]);
    if (!this.#docket.isSettled)
      this.#docket.record("screen", screenDependencies(changes, brief.base, brief.allowedDependencies ?? []));
    return outline;
  }

  async #install(outline: Outline): Promise<void> {
    const { supply } = this.#known.brief;
    if (!supply) return;
    const { findings, records } = await supply.vet(outline.changes);
    this.#docket.dependencies = records;
    if (findings.length > 0) this.#docket.record("public_tests", findings);
    if (!this.#docket.isSettled) this.#docket.record("screen", await this.#harnessMadeBy(outline, supply));
  }

  /** A build can write what the patch itself may not, such as a `conftest.py`. */
  async #harnessMadeBy({ base, split }: Outline, supply: Supply): Promise<Reason[]> {
    const { harness, baseline, brief } = this.#known;
    const products = await supply.productsOf(split.source);
    const built = base.with([...split.source, ...products]);
    return products
      .filter(({ path, before }) => !(before && /\.(so|map)$/.test(path)))
      .filter(
        (product) =>
          harness.roleOfChange(product) !== "source" ||
          brief.publicTests.suite.rules.reconfigures(product, built, baseline.run),
      )
      .map(({ path }) => reconfigured(path, "with the patch, the project's build writes it"));
  }

  async #read(outline: Outline): Promise<Case> {
    const { findings, matter } = await screenSource(outline);
    this.#docket.record("screen", findings);
    return matter;
  }

  /** The whole runs that the hearing can be spared, or a rejection by the first test to fail in one. */
  async #runAhead(matter: Case, shortcut: Shortcut | undefined): Promise<(SuiteRun | undefined)[] | Refusal> {
    const plans = runsFor(matter);
    if (this.#aids.headStart) return await this.#aids.headStart.claim(plans, this.#known.baseline);
    const found = this.#options.racing ? await shortcut?.runWhole(matter.split.source, plans[0]) : undefined;
    return found && "objections" in found ? found : [found];
  }

  async #hearPublic(matter: Case, made: readonly (SuiteRun | undefined)[]): Promise<Testimony> {
    const hearing = new Hearing(matter, this.#known.baseline, this.#known.demands);
    const heard = await hearing.hear(made);
    Object.assign(this.#docket.runs, heard.runs);
    this.#docket.record("public_tests", heard.objections);
    this.#docket.reproductions = [...originOf(heard.fixed, "base"), ...originOf(heard.added, "patch")];
    return { hearing, heard };
  }

  async #hearSealed(matter: Case): Promise<Testimony | undefined> {
    const { sealedBaseline, demands } = this.#known;
    if (!sealedBaseline) return undefined;
    this.#options.onStep?.("sealed_tests");
    const sourceOnly: Case = {
      ...matter,
      changes: matter.split.source,
      split: { ...matter.split, harness: [], findings: [] },
      harnessFiles: new Set([...matter.harnessFiles, ...sealedBaseline.set.overlay.map(({ path }) => path)]),
    };
    const hearing = new Hearing(sourceOnly, sealedBaseline, sealedDemands(demands));
    const heard = await hearing.hear();
    const docket = this.#docket;
    docket.runs.sealed = heard.runs.judged;
    docket.record("sealed_tests", withheld(heard.objections));
    docket.reproductions = [...docket.reproductions, ...originOf(heard.fixed, "sealed")];
    return { hearing, heard };
  }

  async #hearUncompared(outline: Outline): Promise<Ruling> {
    const [{ brief, demands }, docket] = [this.#known, this.#docket];
    await this.#read(outline);
    if (docket.isSettled) return docket.close();
    const { run, objections } = await hearUncompared(brief.publicTests, outline, demands);
    docket.runs.judged = run;
    docket.record("public_tests", objections);
    if (brief.sealedTests && !docket.isSettled) {
      this.#options.onStep?.("sealed_tests");
      const sealed = await hearUncompared(brief.sealedTests, outline, sealedDemands(demands));
      docket.record("sealed_tests", withheld(sealed.objections));
    }
    return docket.isSettled ? docket.close() : docket.close(passedUncompared(run));
  }

  /** On the public tests that turned green, or else on the sealed ones. */
  async #probe(inPublic: Testimony, inSecret: Testimony | undefined): Promise<void> {
    const [{ baseline, sealedBaseline }, docket] = [this.#known, this.#docket];
    const witness = inPublic.heard.fixed.length + inPublic.heard.added.length > 0 ? inPublic : inSecret;
    if (!witness || docket.reproductions.length === 0) return;
    this.#options.onStep?.("probes");
    docket.probes = await runProbes(witness.hearing.subject(witness.heard));
    const found = docket.probes.flatMap(({ reasons }) => reasons);
    docket.record("probes", witness === inSecret ? withheld(found) : found);
    if (docket.hasReasons) return;
    // The probes may have shown a test to be flaky, and then it reproduces nothing.
    docket.reproductions = docket.reproductions.filter(({ test, origin }) => {
      const own = origin === "sealed" ? sealedBaseline : baseline;
      return !own?.flaky.has(own.inventory.get(test)?.unit ?? test);
    });
  }

  #conclusion(changes: readonly FileChange[]): Reason {
    const [{ brief, baseline }, { reproductions, runs }] = [this.#known, this.#docket];
    if (reproductions.length === 0) {
      const unrun = nothingCouldRun((runs.whole ?? runs.judged)?.results ?? [], this.#known.demands);
      if (unrun) return unrun;
      const flaky = baseline.flaky.size > 0 ? ` Flaky, and so no evidence: ${listSome([...baseline.flaky])}.` : "";
      return {
        code: "no_failure_reproduced",
        message: `Nothing got worse, but no test fails without the patch and passes with it, so no fix is claimed.${flaky}`,
      };
    }
    const hasRunNoTest = !baseline.run.results.some(({ kind }) => kind === "test");
    if (brief.supply && hasRunNoTest && changesDependencies(changes, brief.base)) return passedUncompared(runs.judged);
    const shown = reproductions.filter(({ origin }) => origin !== "sealed").map(({ test }) => test);
    const what =
      shown.length > 0
        ? `${count(shown.length, "test")} that failed now ${shown.length === 1 ? "passes" : "pass"}`
        : "The sealed tests failed on the base and now pass";
    return { code: "failure_fixed", test: shown[0], message: `${what}, and nothing else got worse.` };
  }
}

function withheld(reasons: readonly Reason[]): Reason[] {
  return reasons.length > 0 ? [sealedFailure] : [];
}

function originOf(tests: readonly TestResult[], origin: Reproduction["origin"]): Reproduction[] {
  return tests.map(({ id }) => ({ test: id, origin }));
}
