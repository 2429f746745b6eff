import { resolve } from "node:path";
import type { Bundle } from "../evidence/bundle.ts";
import { tally } from "../evidence/receipt.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { Proposer } from "../proposers/proposer.ts";
import { Referee } from "../referee/referee.ts";
import { Workshop } from "../runners/workshop.ts";
import { openSandbox } from "../sandbox/open.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import type { Budget } from "../search/budget.ts";
import type { Candidate } from "../search/candidate.ts";
import { Court } from "../search/court.ts";
import type { Emit } from "../search/events.ts";
import { realPath, stateFolder } from "../support/places.ts";
import type { Scratch } from "../support/scratch.ts";
import type { Target } from "../target/target.ts";
import type { Context } from "./operation.ts";
import type { RunOptions } from "./options.ts";
import { type Pinned, pin } from "./pin.ts";
import { chooseTests } from "./test-sets.ts";

export interface Reproduced {
  readonly referee: Referee;
  readonly workshop: Workshop;
}

/** The steps that every operation shares. It keeps what each one found, for the record. */
export class Session {
  readonly emit: Emit;
  readonly deadline: AbortSignal;
  /** Fires on cancellation, at the deadline, and when the session closes. */
  readonly signal: AbortSignal;
  /** Set by an operation that searches. */
  search: { proposer?: Proposer; budget?: Budget } = {};
  readonly #options: RunOptions;
  readonly #scratch: Scratch;
  readonly #bundle: Bundle;
  readonly #closing = new AbortController();
  #pinned: Pinned | undefined;
  #isolation: Isolation | undefined;
  #workshop: Workshop | undefined;
  #referee: Referee | undefined;
  #court: Court | undefined;

  constructor(options: RunOptions, context: Context, scratch: Scratch, bundle: Bundle) {
    this.#options = options;
    this.#scratch = scratch;
    this.#bundle = bundle;
    const { maxWallSeconds } = options;
    this.deadline = maxWallSeconds
      ? AbortSignal.timeout(Math.ceil(maxWallSeconds * 1000))
      : new AbortController().signal;
    this.signal = AbortSignal.any([this.deadline, this.#closing.signal, ...(context.signal ? [context.signal] : [])]);
    this.emit = (event) => {
      bundle.audit.note(event);
      context.onEvent?.(event);
    };
  }

  get candidates(): Candidate[] {
    return this.#court?.candidates ?? [];
  }

  pin(target: Target, { treeIsPatch = false } = {}): Pinned {
    this.#pinned = pin(target, this.#options, treeIsPatch);
    return this.#pinned;
  }

  async reproduce(pinned: Pinned): Promise<Reproduced> {
    const options = this.#options;
    const { target, sealed } = pinned;
    const sandbox = await openSandbox(options.sandbox, this.#scratch);
    this.#isolation = sandbox.isolation;
    const workshop = new Workshop({
      target,
      sandbox,
      python: options.python,
      signal: this.signal,
      limits: {
        outputBytes: options.maxOutputBytes,
        memoryBytes: options.maxMemoryBytes,
        processes: options.maxProcesses,
        diskBytes: options.maxDiskBytes,
      },
      concealed: [
        realPath(stateFolder()),
        this.#bundle.folder,
        this.#scratch.path,
        ...(sealed && !sealed.inside ? [sealed.source] : []),
      ],
    });
    this.#workshop = workshop;
    const tests = chooseTests(pinned, options, workshop);
    this.emit({ type: "reproducing", runner: tests.publicTests.suite.name, sandbox: sandbox.isolation.sandbox });
    const { mustPass, issue, allowPath: allowPaths } = options;
    const referee = await Referee.convene({
      ...pinned,
      ...tests,
      mustPass,
      issue,
      allowPaths,
      sealedPath: sealed?.inside,
    });
    this.#referee = referee;
    const passing = tally(referee.baseline.run.results).passed;
    this.emit({ type: "reproduced", failing: referee.targets.length, passing, setAside: referee.setAside.length });
    return { referee, workshop };
  }

  openCourt(referee: Referee, { mayEditTests }: { mayEditTests: boolean }): Court {
    this.#court = new Court({ ...this.#options, referee, mayEditTests, deadline: this.deadline, emit: this.emit });
    return this.#court;
  }

  /** True if no process is left. */
  async close(): Promise<boolean> {
    this.#closing.abort();
    return (await this.#workshop?.close()) ?? true;
  }

  get findings(): Pick<
    RunRecord,
    | "candidates"
    | "limits"
    | "issueId"
    | "replay"
    | "baseCommit"
    | "policyDigest"
    | "isolation"
    | "referee"
    | "proposer"
    | "budget"
  > {
    const { repo, mustPass, allowPath, runner, python, issue, issueId, timeout, ...options } = this.#options;
    const pinned = this.#pinned;
    const sources = { sealed: pinned?.sealed?.source, publicTest: pinned?.script?.source, artifact: pinned?.artifact };
    return {
      ...this.search,
      issueId,
      candidates: this.candidates,
      baseCommit: pinned?.baseCommit,
      policyDigest: pinned?.digest,
      isolation: this.#isolation,
      referee: this.#referee,
      replay: {
        repo: realPath(repo),
        mustPass,
        allowPath,
        runner,
        issue,
        python: python?.includes("/") ? resolve(python) : python,
        ...sources,
      },
      limits: {
        timeout_seconds: timeout ?? (this.#referee ? this.#referee.baseline.timing.timeoutMs / 1000 : null),
        max_wall_seconds: options.maxWallSeconds ?? null,
        max_candidate_bytes: options.maxCandidateBytes,
        max_total_candidate_bytes: options.maxTotalCandidateBytes,
        max_output_bytes: options.maxOutputBytes,
        max_memory_bytes: options.maxMemoryBytes,
        max_processes: options.maxProcesses,
        max_disk_bytes: options.maxDiskBytes,
      },
    };
  }
}
