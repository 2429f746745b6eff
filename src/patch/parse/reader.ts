import { BOM, toByteString } from "../lines.ts";
import { PatchError } from "../patch-error.ts";

/** A cursor over the lines of a patch, with the marks that editors and shells leave on a file taken off. */
export class Reader {
  readonly #lines: readonly string[];
  #index = 0;

  constructor(patch: Buffer) {
    const text = toByteString(patch);
    const lines = text.slice(text.startsWith(BOM) ? BOM.length : 0).split("\n");
    if (lines.at(-1) === "") lines.pop();
    // No diff program ends a header with CR. If one does, the patch file was converted, not the files in it.
    const savedWithCrlf = lines.find((line) => /^(diff --git|\+\+\+) /.test(line))?.endsWith("\r");
    this.#lines = savedWithCrlf ? lines.map((line) => line.replace(/\r$/, "")) : lines;
  }

  get done(): boolean {
    return !this.has(0);
  }

  has(ahead: number): boolean {
    return this.#index + ahead < this.#lines.length;
  }

  /** A line without its LF; empty past the end. */
  peek(ahead = 0): string {
    return this.#lines[this.#index + ahead] ?? "";
  }

  take(): string {
    return this.#lines[this.#index++] ?? "";
  }

  skip(count: number): void {
    this.#index += count;
  }

  malformed(problem: string, ahead = 0): PatchError {
    const line = Math.min(this.#index + ahead + 1, this.#lines.length);
    return new PatchError("malformed_patch", `Line ${line} of the patch: ${problem}`);
  }
}
