import type { Proposal } from "../proposers/proposer.ts";
import { isSettled, type Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { turnAway } from "../referee/ruling.ts";
import { Admission, type ByteLimits } from "./admission.ts";
import { type Candidate, enter } from "./candidate.ts";
import type { Emit } from "./events.ts";

export interface CourtOptions extends ByteLimits {
  readonly referee: Referee;
  readonly mayEditTests: boolean;
  /** Fires when the run's wall time is up. */
  readonly deadline: AbortSignal;
  readonly emit: Emit;
}

export const outOfTime: Reason = { code: "global_timeout", message: "The run's time was up (--max-wall-seconds)." };

/** Takes proposals to the referee, and keeps every candidate that it has ruled on. */
export class Court {
  readonly #options: CourtOptions;
  readonly #admission: Admission;
  readonly #candidates: Candidate[] = [];

  constructor(options: CourtOptions) {
    this.#options = options;
    this.#admission = new Admission(options, Object.keys(options.referee.brief.policy.contracts));
  }

  get candidates(): Candidate[] {
    return this.#candidates.toSorted((a, b) => a.index - b.index);
  }

  /** Call it in index order. The function that it returns does the judging, and may run whenever a worker is free. */
  admit(proposal: Proposal, index: number, attempt: number): () => Promise<Candidate> {
    const { referee, mayEditTests, deadline, emit } = this.#options;
    const entry = enter(proposal, index, attempt, referee.brief.target.repository.prefix);
    const faults = this.#admission.faultsOf(entry);
    const examine = (): Promise<Candidate["ruling"]> =>
      referee.examine(entry.changes, {
        mayEditTests,
        faults: [...this.#admission.missingReasoning(entry), ...faults],
        onStep: (step) => emit({ type: "step_started", index, step }),
      });
    return async () => {
      const ruling = isSettled(faults)
        ? turnAway(faults)
        : await examine().catch((error: unknown) => {
            if (!deadline.aborted) throw error;
            return turnAway([outOfTime]);
          });
      const candidate = { ...entry, ruling };
      this.#candidates.push(candidate);
      emit({ type: "judged", candidate });
      return candidate;
    };
  }
}
