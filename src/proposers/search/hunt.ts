import { availableParallelism } from "node:os";
import { times } from "../../support/collections.ts";
import type { Agenda, Trial } from "./agenda.ts";
import type { Suspect } from "./suspects.ts";
import { naturalnessOf } from "./trial.ts";

/** After the first pass, the hunt goes on for rivals: this long at most, and down to this share of its score. */
const rivalMs = 4000;
const rivalShare = 1 / 8;

/** Sifts an agenda's edits, several at once, and keeps those that pass. It can be taken up again. */
export class Hunt {
  /** Passed the sift, and not yet claimed. */
  readonly #passed: Trial[] = [];
  readonly #lines = new Set<Suspect>();
  readonly #agenda: Agenda;
  readonly #sift: (trial: Trial) => Promise<boolean>;
  #tried = 0;

  constructor(agenda: Agenda, sift: (trial: Trial) => Promise<boolean>) {
    this.#agenda = agenda;
    this.#sift = sift;
  }

  get effort(): { edits: number; lines: number } {
    return { edits: this.#tried, lines: this.#lines.size };
  }

  /** The unclaimed edits that pass, most natural first. Empty when the edits or the time have run out. */
  async find(endsAt: number, signal: AbortSignal): Promise<readonly Trial[]> {
    let stopAt = this.#passed.length > 0 ? Math.min(endsAt, performance.now() + rivalMs) : endsAt;
    const work = async (): Promise<void> => {
      try {
        while (performance.now() < stopAt && !signal.aborted) {
          const trial = this.#agenda.take(rivalShare * Math.max(0, ...this.#passed.map(({ score }) => score)));
          if (!trial) return;
          this.#tried += 1;
          this.#lines.add(trial.suspect);
          if (!(await this.#sift(trial))) continue;
          this.#passed.push(trial);
          stopAt = Math.min(stopAt, performance.now() + rivalMs);
        }
      } catch (error) {
        stopAt = 0;
        throw error;
      }
    };
    const workers = times(availableParallelism() + 1, work);
    // No sift may outlive the hunt, even where another has failed.
    await Promise.allSettled(workers);
    signal.throwIfAborted();
    await Promise.all(workers);
    const place = ({ suspect, edit }: Trial): string => `${suspect.file.path} ${edit.start} ${edit.text}`;
    return this.#passed.toSorted((a, b) => naturalnessOf(b) - naturalnessOf(a) || place(a).localeCompare(place(b)));
  }

  claim(trial: Trial): void {
    this.#passed.splice(this.#passed.indexOf(trial), 1);
  }
}
