import type { Timing } from "./runner.ts";

/** Says when a test process has been silent, or has run, for too long. Its timing may be set anew while it runs. */
export class Clock {
  /** Whether it was the whole process that ran out of time, and not one test. */
  isOvertime = false;
  readonly #ring: () => void;
  #timing: Timing;
  #startedAt: number | undefined;
  #heardAt = 0;
  #shorterPatienceMs = Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(timing: Timing, ring: () => void) {
    this.#timing = timing;
    this.#ring = ring;
  }

  start(): void {
    this.#startedAt = performance.now();
    this.hear(Infinity);
  }

  /** The tests have moved on. The next report is due within `patienceMs`, if that is sooner than usual. */
  hear(patienceMs: number): void {
    this.#heardAt = performance.now();
    this.#shorterPatienceMs = patienceMs;
    this.#wind();
  }

  retime(timing: Timing): void {
    this.#timing = timing;
    this.#wind();
  }

  stop(): void {
    this.#startedAt = undefined;
    this.#wind();
  }

  #wind(): void {
    clearTimeout(this.#timer);
    if (this.#startedAt === undefined) return;
    const end = this.#startedAt + this.#timing.timeoutMs;
    const due = Math.min(end, this.#heardAt + Math.min(this.#timing.patienceMs, this.#shorterPatienceMs));
    this.#timer = setTimeout(
      () => {
        this.isOvertime = due === end;
        this.#ring();
      },
      Math.max(0, due - performance.now()),
    );
  }
}
