import type { Bundle } from "../evidence/bundle.ts";
import type { Claims } from "../evidence/claims/reports.ts";
import { tryClaims } from "../evidence/claims/try.ts";
import type { Findings } from "../evidence/record.ts";
import { tally } from "../evidence/tally.ts";
import type { Adviser } from "../proposers/adviser.ts";
import type { Proposer } from "../proposers/proposer.ts";
import { BaseStore } from "../referee/base-store.ts";
import { convene, type Preparations } from "../referee/convene.ts";
import { changesDependencies } from "../referee/dependencies/screen.ts";
import type { Supply } from "../referee/dependencies/supply.ts";
import type { Referee } from "../referee/referee.ts";
import { Workshop } from "../runners/workshop.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import type { Budget } from "../search/budget.ts";
import type { Candidate } from "../search/candidate.ts";
import type { Counsel } from "../search/counsel.ts";
import { Court, type CourtOptions } from "../search/court.ts";
import type { Emit } from "../search/events.ts";
import type { Ranking } from "../search/selection.ts";
import { unique } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { realPath, stateFolder } from "../support/places.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Target } from "../target/target.ts";
import { tracesOf } from "./concealment.ts";
import { allowedDependencies, openSupply, testsSupplied } from "./equip.ts";
import type { Context } from "./operation.ts";
import type { RunOptions } from "./options.ts";
import { type Pinned, type Pinning, pin } from "./pin.ts";
import { limitsOf, replayOf } from "./settings.ts";
import { chooseTests } from "./test-sets.ts";

export interface Reproduced {
  readonly referee: Referee;
  readonly workshop: Workshop;
  /** Host paths that no sandbox sees. */
  readonly concealed: readonly string[];
}

interface Reproduction extends Pick<Preparations, "expected" | "racing"> {
  /** The outside paths that a proposer will be shown. */
  readonly passed?: readonly string[];
  /** Whether an earlier run of the same base will do. */
  readonly mayReuse?: boolean;
}

/** The steps that every operation shares. It keeps what each one found, for the record. */
export class Session {
  readonly emit: Emit;
  readonly deadline: AbortSignal;
  /** Fires on cancellation, at the deadline, when the evidence is lost, and when the session closes. */
  readonly signal: AbortSignal;
  /** Set by an operation that searches. */
  search: { proposer?: Proposer; budget?: Budget; ranking?: Ranking } = {};
  /** Set by an operation that has its own way to pick among verified candidates. */
  winner: Candidate | undefined;
  /** What the user should know, though it decides nothing. */
  readonly notes: string[] = [];
  readonly #options: RunOptions;
  readonly #scratch: Scratch;
  readonly #bundle: Bundle;
  readonly #closing = new AbortController();
  #pinned: Pinned | undefined;
  #isolation: Isolation | undefined;
  #workshop: Workshop | undefined;
  #supply: Supply | undefined;
  #referee: Referee | undefined;
  #court: Court | undefined;
  #store: BaseStore | undefined;
  #claims: Claims | undefined;

  constructor(options: RunOptions, context: Context, scratch: Scratch, bundle: Bundle) {
    this.#options = options;
    this.#scratch = scratch;
    this.#bundle = bundle;
    const { maxWallSeconds } = options;
    this.deadline = maxWallSeconds
      ? AbortSignal.timeout(Math.ceil(maxWallSeconds * 1000))
      : new AbortController().signal;
    this.signal = AbortSignal.any([this.deadline, this.#closing.signal, bundle.failed, context.signal ?? []].flat());
    this.emit = (event) => {
      bundle.note(event);
      context.onEvent?.(event);
    };
  }

  get candidates(): Candidate[] {
    return this.#court?.candidates ?? [];
  }

  pin(target: Target, pinning: Pinning = {}): Pinned {
    this.#pinned = pin(target, this.#options, pinning);
    return this.#pinned;
  }

  async reproduce(pinned: Pinned, { passed = [], ...plans }: Reproduction = {}): Promise<Reproduced> {
    const options = this.#options;
    const { target, sealed } = pinned;
    const sandbox = await openSandbox(options.sandbox, this.#scratch, { image: options.image, folder: target.folder });
    this.#isolation = sandbox.isolation;
    const traces = sealed ? tracesOf(sealed, target, passed) : [];
    const concealed = [realPath(stateFolder()), this.#bundle.folder, this.#scratch.path, ...traces];
    const bare = new Workshop({
      target,
      concealed,
      sandbox,
      python: options.python,
      cold: options.cold,
      signal: this.signal,
      limits: {
        outputBytes: options.maxOutputBytes,
        memoryBytes: options.maxMemoryBytes,
        processes: options.maxProcesses,
        diskBytes: options.maxDiskBytes,
      },
    });
    this.#workshop = bare;
    this.#supply = await openSupply(pinned, options, bare, this.signal, this.emit);
    const workshop = this.#supply?.workshop ?? bare;
    this.#workshop = workshop;
    if (!this.#supply && changesDependencies(plans.expected ?? [], pinned.base))
      this.notes.push(
        "The patch changes dependencies, but is tested with those installed now. Pass --install to follow it.",
      );
    const referee = await this.convene(pinned, workshop, plans);
    this.adopt(pinned, referee);
    return { referee, workshop, concealed };
  }

  /** Runs the tests on a base. It counts for the record only once it is adopted. */
  async convene(pinned: Pinned, workshop: Workshop, { mayReuse, ...plans }: Reproduction): Promise<Referee> {
    const { issue, cold, allowPath: allowPaths, sandbox, mustPass: named } = this.#options;
    const { base, sealed, modelTest } = pinned;
    const supply = this.#supply;
    const choose = (one: Workshop): ReturnType<typeof chooseTests> =>
      chooseTests(pinned, this.#options, one, plans.racing);
    const tests = supply ? await testsSupplied(supply, choose, pinned, plans.expected) : choose(workshop);
    const dependencies = { supply, allowedDependencies: allowedDependencies(pinned, this.#options) };
    this.emit({
      type: "reproducing",
      runner: tests.publicTests.suite.name,
      sandbox: this.#isolation?.sandbox ?? sandbox,
    });
    // Beside named tests, one that is not named would be set aside.
    const mustPass = modelTest && named.length > 0 ? [...named, modelTest.path] : named;
    // With no sandbox, a candidate could write to the store. A base with a model's test will not come again.
    this.#store = workshop.keepsWarm && !modelTest ? new BaseStore(workshop, tests.publicTests, base) : undefined;
    return await convene(
      { ...pinned, ...tests, ...dependencies, mustPass, issue, cold, allowPaths, sealedPath: sealed?.inside },
      { ...plans, store: mayReuse ? this.#store : undefined },
    );
  }

  adopt(pinned: Pinned, referee: Referee): void {
    this.#pinned = pinned;
    this.#referee = referee;
    const { modelTest } = pinned;
    if (modelTest) this.emit({ type: "test_frozen", path: modelTest.path, sha256: sha256(modelTest.content) });
    const passing = tally(referee.baseline.run.results).passed;
    this.emit({ type: "reproduced", failing: referee.targets.length, passing, setAside: referee.setAside.length });
  }

  counsel(referee: Referee, adviser: Adviser): Counsel {
    return { referee, adviser, signal: this.signal, deadline: this.deadline, emit: this.emit };
  }

  openCourt(referee: Referee, rules: Pick<CourtOptions, "mayEditTests" | "racing" | "workers">): Court {
    this.#court = new Court({ ...this.#options, ...rules, referee, deadline: this.deadline, emit: this.emit });
    return this.#court;
  }

  /** Tries the policy's demo and metric on a fix, or else on the base. They bear on the level, and on no verdict. */
  async tryClaims(fix?: Candidate): Promise<void> {
    if (this.#referee && this.#workshop) this.#claims = await tryClaims(this.#referee, this.#workshop, fix);
  }

  /** For a later run, once the target is known not to have changed under this one. */
  keepBase(): void {
    if (this.#referee) this.#store?.keep(this.#referee.baseline);
  }

  /** True if no process is left. */
  async close(): Promise<boolean> {
    this.#closing.abort();
    return (await this.#workshop?.close()) ?? true;
  }

  get findings(): Findings {
    const standing = this.candidates.filter(({ ruling }) => ruling.verdict !== "rejected");
    const installed = [
      ...(this.#supply?.records ?? []),
      ...standing.flatMap(({ ruling }) => ruling.dependencies ?? []),
    ];
    return {
      ...this.search,
      notes: unique([...this.notes, ...installed.flatMap(({ notes }) => notes)]),
      installations: this.#supply?.records,
      claims: this.#claims,
      issueId: this.#options.issueId,
      candidates: this.candidates,
      baseCommit: this.#pinned?.baseCommit,
      policyDigest: this.#pinned?.digest,
      modelTest: this.#pinned?.modelTest,
      isolation: this.#isolation,
      referee: this.#referee,
      replay: replayOf(this.#options, this.#pinned),
      limits: limitsOf(this.#options, this.#referee),
    };
  }
}
