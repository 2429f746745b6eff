import { Heap } from "../../support/heap.ts";
import type { Edit } from "./edits/edit.ts";
import { identityOf } from "./edits/index.ts";
import type { Suspect } from "./suspects.ts";

/** One edit at one suspicious line. */
export interface Trial {
  readonly suspect: Suspect;
  readonly edit: Edit;
  /** Its chance of being the fix, relative to the others. */
  readonly score: number;
}

interface Cursor {
  readonly trial: Trial;
  /** The line's other edits, likeliest last. */
  readonly rest: Edit[];
}

/** About what a line's best edit weighs. */
const hope = 0.05;
/** Making a line's edits takes about as long as trying one, so neither may starve the other. */
const linesAtFirst = 12;
const linesPerTrial = 1;

/** The edits of all suspicious lines, likeliest first. A line's edits are made only when it is their turn. */
export class Agenda {
  readonly #waiting: Suspect[];
  readonly #editsOf: (suspect: Suspect) => Edit[];
  readonly #cursors = new Heap<Cursor>(({ trial }) => trial.score);
  readonly #taken = new Set<string>();

  /** Both the suspects and each one's edits come likeliest first. */
  constructor(suspects: readonly Suspect[], editsOf: (suspect: Suspect) => Edit[]) {
    this.#waiting = suspects.toReversed();
    this.#editsOf = editsOf;
  }

  /** Takes the likeliest trial that is left, unless it scores under `least`. */
  take(least = 0): Trial | undefined {
    for (;;) {
      this.#open(this.#taken.size === 0 ? linesAtFirst : linesPerTrial, least);
      const cursor = this.#cursors.peek();
      if (!cursor || cursor.trial.score < least) return undefined;
      this.#cursors.pop();
      const { trial, rest } = cursor;
      this.#advance(trial.suspect, rest);
      const identity = `${trial.suspect.file.path} ${identityOf(trial.suspect.file, trial.edit)}`;
      if (this.#taken.has(identity)) continue;
      this.#taken.add(identity);
      return trial;
    }
  }

  #open(allowance: number, least: number): void {
    for (let opened = 0; ; opened += 1) {
      const next = this.#waiting.at(-1);
      const best = this.#cursors.peek()?.trial.score ?? -1;
      if (!next || next.weight * hope < Math.max(best, least) || (opened >= allowance && best >= least)) return;
      this.#waiting.pop();
      this.#advance(next, this.#editsOf(next).toReversed());
    }
  }

  #advance(suspect: Suspect, rest: Edit[]): void {
    const edit = rest.pop();
    if (edit) this.#cursors.push({ trial: { suspect, edit, score: suspect.weight * edit.weight }, rest });
  }
}
