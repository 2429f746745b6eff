import { textIn } from "../../support/user-file.ts";
import { BOM, toByteString } from "../lines.ts";
import { PatchError } from "../patch-error.ts";

/** A cursor over the lines of a patch, with the marks that editors and shells leave on a file taken off. */
export class Reader {
  readonly #lines: readonly string[];
  #index = 0;

  constructor(patch: Buffer) {
    // A diff holds its files' own bytes, so one that is no text as a whole may still be right.
    const decoded = textIn(patch);
    const text = toByteString("value" in decoded ? Buffer.from(decoded.value) : patch);
    const lines = text.split(/\n./s.test(text) ? "\n" : /\r\n?|\n/);
    if (lines.at(-1) === "") lines.pop();
    // No diff program ends a header with CR. If one does, the patch file was converted, not the files in it.
    let isConverted = lines.find((line) => /^(diff --git|\+\+\+) /.test(line))?.endsWith("\r");
    this.#lines = lines.map((saved) => {
      // Patches that were joined with `cat` each bring their own mark and line ends.
      const line = saved.startsWith(BOM) ? saved.slice(BOM.length) : saved;
      if (line.startsWith("diff --git ")) isConverted = line.endsWith("\r");
      return isConverted && line.endsWith("\r") ? line.slice(0, -1) : line;
    });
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
