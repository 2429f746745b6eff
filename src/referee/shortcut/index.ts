import type { FileChange } from "../../patch/change.ts";
import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import { once } from "../../support/collections.ts";
import type { Baseline, RunOptions } from "../baseline.ts";
import { coverageOf } from "../coverage.ts";
import type { Harness } from "../harness.ts";
import { inventoryOf, signatureOf } from "../judge/inventory.ts";
import type { Judgement } from "../judge/judge.ts";
import { reasonsFromObservations, reasonsFromProcesses } from "../judge/observations.ts";
import type { Demands } from "../judge/set-aside.ts";
import { linesOf, type PlannedRun } from "../planned-runs.ts";
import { isSettled, type Reason } from "../reasons.ts";
import type { Refusal } from "../ruling.ts";
import { judgePart } from "./partial.ts";
import { Patience, wasSpinning } from "./patience.ts";
import { type Rehearsal, rehearse } from "./rehearsal.ts";
import { Witnesses } from "./witnesses.ts";

/** A fork has less reach over the project's files than a cold run has under root. */
const mayBeTheForks = /PermissionError|Value too large for defined data type|Invalid cross-device link/;
/** Either may come from running a part of the suite, so neither rejects by itself. */
const unsafeAlone: readonly Reason["code"][] = ["test_missing", "regression"];

/** Refuses a change to the source on the word of a few tests. It never accepts one: when in doubt, it has no answer. */
export class Shortcut {
  readonly #witnesses: Witnesses;
  readonly #baseline: Baseline;
  readonly #harness: Harness;
  readonly #demands: Demands;
  readonly #patience: Patience;
  readonly #failures: readonly TestResult[];
  /** The kinds of failure that whole runs have shown. */
  readonly #seenInWhole = new Set<string>();
  readonly #rehearsal: () => Promise<Rehearsal>;

  constructor(baseline: Baseline, harness: Harness, demands: Demands) {
    this.#baseline = baseline;
    this.#harness = harness;
    this.#demands = demands;
    this.#witnesses = new Witnesses(baseline);
    this.#patience = new Patience(baseline);
    this.#failures = baseline.failures.filter(({ unit }) => !baseline.flaky.has(unit));
    this.#rehearsal = once(() => rehearse(baseline, this.#failures));
    this.#learnFrom(baseline.run);
  }

  /** `racing`: it is one candidate of many. It may be cut off where it loops, and half a fix is not run in full. */
  async refuse(source: readonly FileChange[], racing: boolean): Promise<Refusal | undefined> {
    const patienceFor = racing ? this.#patience.beforeRejecting : undefined;
    const byFailures = this.#failures.length > 0 ? await this.#byFailures(source, patienceFor, racing) : undefined;
    if (byFailures && isSettled(byFailures.objections)) return byFailures;
    const isPartial = racing && byFailures !== undefined;
    const others = racing && this.#baseline.isLong ? "covering" : isPartial ? "all" : "none";
    const run = await this.#hearWitnesses(source, others, { patienceFor });
    if (!run) return isPartial ? byFailures : undefined;
    return patienceFor && wasSpinning(run) ? this.#cutOff(run) : await this.#confirm(source, run);
  }

  /** Runs the whole suite, but stops it as soon as it has shown enough. Answers with the run only if that is complete. */
  async runWhole(
    source: readonly FileChange[],
    { files, options }: PlannedRun,
  ): Promise<Refusal | SuiteRun | undefined> {
    const awaited = new Map(this.#failures.map((failure) => [failure.id, signatureOf(failure)]));
    // Where nothing has moved, an installed copy may have been tested, which only the end of the run would tell.
    let hasMoved = false;
    const stopsAt = (result: TestResult): boolean => {
      if (result.outcome !== "failed" || !awaited.has(result.id)) return this.#witnesses.accuses(result);
      hasMoved ||= awaited.get(result.id) !== signatureOf(result);
      awaited.delete(result.id);
      return hasMoved && awaited.size === 0;
    };
    const patienceFor = this.#patience.beforeRejecting;
    const run = await this.#baseline.runOn(files, { ...options, stopsAt, patienceFor });
    this.#learnFrom(run);
    if (wasSpinning(run)) return this.#cutOff(run);
    const hung = run.results.filter(({ interruption }) => interruption === "timeout");
    if (hung.some(({ id }) => patienceFor(id) < this.#baseline.timing.patienceMs)) return undefined;
    if (!run.stoppedAt) return run;
    if (!hasMoved || awaited.size > 0) return await this.#confirm(source, run);
    const { objections } = judgePart(run, this.#failures, this.#baseline, this.#demands);
    return rejects(objections) ? this.#refusal(run, objections) : undefined;
  }

  /** Bears out the failure at which a run stopped: the test is steady on the base, and fails again by itself. */
  async #confirm(source: readonly FileChange[], run: SuiteRun): Promise<Refusal | undefined> {
    const test = run.stoppedAt && this.#baseline.inventory.get(run.stoppedAt.id);
    if (!test || !(await this.#witnesses.isSteady(test.id))) return undefined;
    const again = await this.#run(source, { selection: this.#baseline.select([test]), warm: true, glance: true });
    const result = inventoryOf(again).get(test.id);
    if (result?.outcome !== "failed" || !isPlain(again)) return undefined;
    this.#witnesses.credit(test);
    return this.#refusal(run, judgePart(run, [test], this.#baseline, this.#demands).objections);
  }

  /** Whether the changes pass `targets` and the tests likeliest to refuse them. A search goes by it; no verdict does. */
  async sift(source: readonly FileChange[], targets: readonly TestResult[]): Promise<boolean> {
    const { options, likeness } = await this.#rehearsal();
    const wanted = new Set(targets.map(({ id }) => id));
    const limits = { patienceFor: this.#patience.beforePassingOver, survives: () => false };
    // A fork that is left to end by itself takes less time than one that is stopped.
    const stopsAt = ({ id, outcome }: TestResult): boolean => wanted.size > 1 && wanted.has(id) && outcome === "failed";
    const run = await this.#run(source, {
      ...options,
      ...limits,
      stopsAt,
      warm: likeness === "unlike" ? true : options.warm,
    });
    const results = inventoryOf(run);
    const isFixed = ({ id, kind }: TestResult): boolean =>
      (results.get(id)?.outcome ?? (kind === "group" && "passed")) === "passed";
    const fails = ({ id, outcome }: TestResult): boolean => outcome === "failed" && !this.#baseline.inventory.has(id);
    if (run.cutShortBy || !targets.every(isFixed) || run.results.some(fails)) return false;
    const heard = await this.#hearWitnesses(source, "covering", limits);
    return !heard || (!heard.cutShortBy && !(await this.#confirm(source, heard)));
  }

  #learnFrom(wholeRun: SuiteRun): void {
    this.#patience.learn(wholeRun);
    for (const result of wholeRun.results) if (result.outcome === "failed") this.#seenInWhole.add(kindOf(result));
  }

  /** All of them run, since fixing only some is no rejection. */
  async #byFailures(
    source: readonly FileChange[],
    patienceFor: RunOptions["patienceFor"],
    racing: boolean,
  ): Promise<Refusal | undefined> {
    const baseline = this.#baseline;
    const { options, likeness } = await this.#rehearsal();
    const goesByKind = likeness === "alike" && racing && baseline.isLong;
    if (likeness !== "exact" && !goesByKind) return undefined;
    const run = await this.#run(source, { ...options, patienceFor });
    this.#patience.learn(run);
    if (patienceFor && wasSpinning(run)) return this.#cutOff(run);
    const failed = run.results.filter(({ outcome }) => outcome === "failed");
    if (!isPlain(run) || (goesByKind && !failed.every((result) => this.#seenInWhole.has(kindOf(result)))))
      return undefined;

    const decide = (): Judgement => judgePart(run, this.#failures, baseline, this.#demands);
    let judgement = decide();
    const { fixed, unfixed, evaded } = judgement.comparison;
    if (fixed.length > 0 && rejects(judgement.objections)) {
      await baseline.inquire([...unfixed, ...evaded].flatMap(({ before }) => before ?? []));
      judgement = decide();
    }
    // A test that has gone may only have been renamed, and may pass.
    const losesTests = judgement.objections.some(({ code }) => code === "test_missing");
    const isPartial =
      judgement.objections.length > 0 && judgement.objections.every(({ code }) => code === "partial_fix");
    return (rejects(judgement.objections) || isPartial) && !losesTests
      ? this.#refusal(run, judgement.objections)
      : undefined;
  }

  /** The first run that a witness stops or that is cut short, if any. */
  async #hearWitnesses(
    source: readonly FileChange[],
    others: "none" | "covering" | "all",
    limits: RunOptions,
  ): Promise<SuiteRun | undefined> {
    const witnesses = this.#witnesses;
    const hear = async (tests: readonly TestResult[]): Promise<SuiteRun | undefined> => {
      if (tests.length === 0) return undefined;
      const selection = this.#baseline.select(tests);
      const run = await this.#run(source, {
        ...limits,
        selection,
        warm: true,
        glance: true,
        stopsAt: witnesses.accuses,
      });
      return run.stoppedAt || run.cutShortBy ? run : undefined;
    };
    const proven = await hear(witnesses.proven);
    if (proven || others === "none") return proven;
    if (others === "all") return await hear(witnesses.all);
    return await hear(witnesses.covering(source, await coverageOf(this.#baseline, this.#harness)));
  }

  #run(source: readonly FileChange[], options: RunOptions): Promise<SuiteRun> {
    return this.#baseline.runOn(this.#baseline.base.with(source), { ...options, watched: linesOf(source) });
  }

  #cutOff(run: SuiteRun): Refusal {
    return this.#refusal(run, reasonsFromProcesses(run, this.#baseline.run));
  }

  #refusal(run: SuiteRun, objections: readonly Reason[]): Refusal {
    return { run, objections: [...reasonsFromObservations(run, this.#baseline.run), ...objections] };
  }
}

function rejects(objections: readonly Reason[]): boolean {
  return isSettled(objections.filter(({ code }) => !unsafeAlone.includes(code)));
}

function isPlain({ results }: SuiteRun): boolean {
  return !results.some(({ interruption, message }) => interruption || mayBeTheForks.test(message));
}

function kindOf({ unit, message }: TestResult): string {
  return `${unit} ${/^[\w.]*/.exec(message)?.[0]}`;
}
