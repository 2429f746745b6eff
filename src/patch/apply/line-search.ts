/** Far more than any real file needs; it only stops a file of like lines from taking quadratic time. */
const STEPS_PER_LINE = 200;

/** Finds runs of lines in one file, among the lines that no hunk has claimed yet. */
export class LineSearch {
  readonly lines: readonly string[];
  readonly #claimed: Uint8Array;
  #positions: Map<string, number[]> | undefined;
  #stepsLeft: number;

  constructor(lines: readonly string[]) {
    this.lines = lines;
    this.#claimed = new Uint8Array(lines.length);
    this.#stepsLeft = lines.length * STEPS_PER_LINE;
  }

  /** Once true, searches end early, so what they gave proves nothing. */
  get gaveUp(): boolean {
    return this.#stepsLeft < 0;
  }

  claim(start: number, length: number): void {
    this.#claimed.fill(1, start, start + length);
  }

  matchesAt(run: readonly string[], start: number): boolean {
    return start >= 0 && start <= this.lines.length && this.#matchedLength(run, start) === run.length;
  }

  /** Where the run starts, nearest to `around` first; like git, the later place wins a tie. */
  *find(run: readonly string[], around: number): Generator<number, undefined> {
    const { offset, positions } = this.#rarestLine(run);
    const centre = around + offset;
    let later = firstAtLeast(positions, centre);
    let earlier = later - 1;
    while (!this.gaveUp && (earlier >= 0 || later < positions.length)) {
      const ahead = (positions[later] ?? Infinity) - centre;
      const behind = centre - (positions[earlier] ?? -Infinity);
      const start = ahead <= behind ? around + ahead : around - behind;
      if (ahead <= behind) later++;
      else earlier--;

      const matched = this.#matchedLength(run, start);
      this.#stepsLeft -= matched + 1;
      if (matched === run.length) yield start;
    }
  }

  #matchedLength(run: readonly string[], start: number): number {
    const mismatch = run.findIndex((line, index) => line !== this.lines[start + index] || this.#claimed[start + index]);
    return mismatch < 0 ? run.length : mismatch;
  }

  #rarestLine(run: readonly string[]): { offset: number; positions: readonly number[] } {
    // Built late, because most hunks sit where they say.
    this.#positions ??= positionsByLine(this.lines);
    const index = this.#positions;
    const choices = run.map((line, offset) => ({ offset, positions: index.get(line) ?? [] }));
    return choices.sort((a, b) => a.positions.length - b.positions.length)[0] ?? { offset: 0, positions: [] };
  }
}

function positionsByLine(lines: readonly string[]): Map<string, number[]> {
  const positions = new Map<string, number[]>();
  lines.forEach((line, position) => {
    const known = positions.get(line);
    if (known) known.push(position);
    else positions.set(line, [position]);
  });
  return positions;
}

function firstAtLeast(sorted: readonly number[], value: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? Infinity) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
