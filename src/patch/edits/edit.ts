/** Puts `replace` where `search` is. An empty `search` makes a new file. */
export interface TextEdit {
  readonly path: string;
  readonly search: string;
  readonly replace: string;
  /** From a diff: it matches whole lines only, and the line that it states, from 1, may settle a tie. */
  readonly hunk?: { readonly line: number | undefined };
}

/** A `null` content deletes the file. */
export interface WholeFile {
  readonly path: string;
  readonly content: string | null;
}

export interface Rewrites {
  readonly edits: readonly TextEdit[];
  readonly files: readonly WholeFile[];
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}

export function isFence(line: string): boolean {
  return /^(`{3,}|~{3,})[\w+-]*\s*$/.test(line);
}
