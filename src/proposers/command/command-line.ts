import { SetupError } from "../../support/errors.ts";

const piece = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^ \t\r\n'"\\]+)|([ \t\r\n]+)|(.)/gs;

/**
 * Splits at spaces, and honours quotes and backslashes as a shell does. All else is plain text: a shell's parser
 * would cut a URL at its `&` or `#`, and rewrite `${NAME}`.
 */
export function splitCommandLine(line: string, what = "--model-cmd"): string[] {
  const words: string[] = [];
  let isInWord = false;
  for (const [, single, double, escaped, bare, space, stray] of line.matchAll(piece)) {
    if (stray) throw new SetupError("usage_error", `${what} has an unmatched ${stray}. Close it, or escape it.`);
    if (escaped === "\n") continue;
    const text = single ?? double?.replace(/\\(?:\n|([$`"\\]))/g, "$1") ?? escaped ?? bare;
    if (text !== undefined) words.push((isInWord ? words.pop() : "") + text);
    isInWord = space === undefined;
  }
  if (words.length === 0) throw new SetupError("usage_error", `${what} is empty. Give the program to run.`);
  return words;
}
