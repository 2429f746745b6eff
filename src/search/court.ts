import pLimit, { type LimitFunction } from "p-limit";
import type { Proposal } from "../proposers/proposer.ts";
import { isSettled, type Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { type Ruling, turnAway } from "../referee/ruling.ts";
import { Admission, type ByteLimits, repeatOf } from "./admission.ts";
import { abridged, type Candidate, changesOf, type Entry, enter } from "./candidate.ts";
import type { Emit } from "./events.ts";
import { isTwin } from "./twins.ts";

export interface CourtOptions extends ByteLimits {
  readonly referee: Referee;
  /** Rules in the referee's place. */
  readonly examine?: Referee["examine"];
  readonly mayEditTests: boolean;
  readonly racing: boolean;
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
  readonly #candidates = new Map<number, Candidate>();
  readonly #arrivedLikenesses = new Set<string>();
  readonly #firstOfLikeness = new Map<string, Promise<Candidate>>();

  constructor(options: CourtOptions) {
    const duties = Object.keys(options.referee.brief.policy.contracts);
    this.#options = options;
    this.#byIndex = new Admission(options, duties);
    this.#byArrival = new Admission(options, duties);
    this.#workers = pLimit(options.workers);
  }

  get candidates(): Candidate[] {
    return [...this.#candidates.values()].sort((a, b) => a.index - b.index);
  }

  /** Starts on a proposal as soon as it comes, so that one slow proposer cannot use up the others' time. */
  receive(proposal: Proposal, index: number, attempt: number): Entry {
    const entry = enter(proposal, index, attempt, this.#options.referee.brief.target.repository.prefix);
    const faults = this.#byArrival.faultsOf(entry);
    const mayBeTwin = this.#arrivedLikenesses.has(entry.likeness);
    this.#arrivedLikenesses.add(entry.likeness);
    // A failure is reported by `decide`, if the ruling turns out to be wanted.
    if (!isSettled(faults) && !mayBeTwin) this.#examine(entry, faults).catch(() => {});
    return entry;
  }

  /** Call it in index order; the calls may overlap. */
  decide(entry: Entry): Promise<Candidate> {
    const earlier = this.#firstOfLikeness.get(entry.likeness);
    const decided = this.#rule(entry, this.#byIndex.faultsOf(entry), earlier).then((ruling) =>
      this.#record({ ...entry, ruling }),
    );
    if (!earlier) this.#firstOfLikeness.set(entry.likeness, decided);
    return decided;
  }

  /** For a patch made from a verified one, once the rounds are over. Being like another spares it no step. */
  async hearAnew(proposal: Proposal, attempt: number): Promise<Candidate> {
    const { prefix } = this.#options.referee.brief.target.repository;
    const entry = enter(proposal, this.#candidates.size, attempt, prefix);
    return this.#record({ ...entry, ruling: await this.#hear(entry, [], false) });
  }

  /**
   * The first candidate that a person might accept. In a race, half a fix is known as such from a few tests,
   * so it has yet to show that it breaks nothing.
   */
  async firstDoubtful(): Promise<Candidate | undefined> {
    for (const candidate of this.candidates.filter(({ ruling }) => ruling.verdict === "needs_review")) {
      if (!candidate.ruling.runs.partial || this.#options.deadline.aborted) return candidate;
      const entry = { ...candidate, changes: changesOf(candidate, this.#options.referee.brief), isAbridged: undefined };
      const heard = this.#record({ ...entry, ruling: await this.#hear(entry, entry.faults ?? [], false) });
      if (heard.ruling.verdict === "needs_review") return heard;
    }
    return undefined;
  }

  #record(candidate: Candidate): Candidate {
    this.#options.emit({ type: "judged", candidate });
    const kept = abridged(candidate);
    this.#candidates.set(kept.index, kept);
    return kept;
  }

  async #rule(entry: Entry, faults: readonly Reason[], earlier: Promise<Candidate> | undefined): Promise<Ruling> {
    if (isSettled(faults)) return turnAway(faults);
    const twin = faults.length + this.#byIndex.missingReasoning(entry).length === 0 ? await earlier : undefined;
    if (twin && (await isTwin(entry, twin, this.#options.referee)))
      return turnAway([repeatOf(twin.index, " but for formatting")]);
    return await this.#examine(entry, faults).finally(() => this.#rulings.delete(this.#byIndex.identityOf(entry)));
  }

  #examine(entry: Entry, faults: readonly Reason[]): Promise<Ruling> {
    return this.#rulings.getOrInsertComputed(this.#byIndex.identityOf(entry), () =>
      this.#workers(() => this.#hear(entry, faults, this.#options.racing)),
    );
  }

  async #hear(entry: Entry, faults: readonly Reason[], racing: boolean): Promise<Ruling> {
    const { referee, examine = referee.examine.bind(referee), mayEditTests, deadline, emit } = this.#options;
    try {
      return await examine(entry.changes, {
        mayEditTests,
        racing,
        faults: [...this.#byIndex.missingReasoning(entry), ...faults],
        onStep: (step) => emit({ type: "step_started", index: entry.index, step }),
      });
    } catch (error) {
      if (!deadline.aborted) throw error;
      return turnAway([outOfTime]);
    }
  }
}
