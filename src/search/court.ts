import pLimit, { type LimitFunction } from "p-limit";
import type { Proposal } from "../proposers/proposer.ts";
import { isSettled, type Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { type Ruling, turnAway } from "../referee/ruling.ts";
import { Admission, type ByteLimits } from "./admission.ts";
import { type Candidate, type Entry, enter } from "./candidate.ts";
import type { Emit } from "./events.ts";

export interface CourtOptions extends ByteLimits {
  readonly referee: Referee;
  readonly mayEditTests: boolean;
  readonly workers: number;
  /** Fires when the run's wall time is up. */
  readonly deadline: AbortSignal;
  readonly emit: Emit;
}

export const outOfTime: Reason = { code: "global_timeout", message: "The run's time was up (--max-wall-seconds)." };

/** Takes proposals to the referee, and keeps every candidate that it has ruled on. */
export class Court {
  readonly #options: CourtOptions;
  /** Only this one's word counts, so that the outcome does not depend on who answered first. */
  readonly #byIndex: Admission;
  readonly #byArrival: Admission;
  readonly #workers: LimitFunction;
  readonly #rulings = new Map<string, Promise<Ruling>>();
  readonly #candidates: Candidate[] = [];

  constructor(options: CourtOptions) {
    const duties = Object.keys(options.referee.brief.policy.contracts);
    this.#options = options;
    this.#byIndex = new Admission(options, duties);
    this.#byArrival = new Admission(options, duties);
    this.#workers = pLimit(options.workers);
  }

  get candidates(): Candidate[] {
    return this.#candidates.toSorted((a, b) => a.index - b.index);
  }

  /** Starts on a proposal as soon as it comes, so that one slow proposer cannot use up the others' time. */
  receive(proposal: Proposal, index: number, attempt: number): Entry {
    const entry = enter(proposal, index, attempt, this.#options.referee.brief.target.repository.prefix);
    const faults = this.#byArrival.faultsOf(entry);
    // A failure is reported by `decide`, if the ruling turns out to be wanted.
    if (!isSettled(faults)) this.#examine(entry, faults).catch(() => {});
    return entry;
  }

  /** Call it in index order; the calls may overlap. */
  async decide(entry: Entry): Promise<Candidate> {
    const faults = this.#byIndex.faultsOf(entry);
    const candidate = { ...entry, ruling: isSettled(faults) ? turnAway(faults) : await this.#examine(entry, faults) };
    this.#candidates.push(candidate);
    this.#options.emit({ type: "judged", candidate });
    return candidate;
  }

  #examine(entry: Entry, faults: readonly Reason[]): Promise<Ruling> {
    const { referee, mayEditTests, deadline, emit } = this.#options;
    const identity = this.#byIndex.identityOf(entry);
    const ruling =
      this.#rulings.get(identity) ??
      this.#workers(() =>
        referee.examine(entry.changes, {
          mayEditTests,
          faults: [...this.#byIndex.missingReasoning(entry), ...faults],
          onStep: (step) => emit({ type: "step_started", index: entry.index, step }),
        }),
      ).catch((error: unknown) => {
        if (!deadline.aborted) throw error;
        return turnAway([outOfTime]);
      });
    this.#rulings.set(identity, ruling);
    return ruling;
  }
}
