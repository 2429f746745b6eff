import type { FileChange } from "../../patch/change.ts";
import { addedLines } from "../../patch/hunks.ts";
import { rememberedWeakly, times } from "../../support/collections.ts";
import { mebibyte } from "../../support/units.ts";
import { isCode, parseSource, type Syntax, unread } from "../../syntax/parse.ts";
import { readRust } from "../../syntax/rust-tests.ts";
import { descendants } from "../../syntax/walk.ts";
import { textOf } from "../../target/snapshot.ts";
import type { Reason } from "../reasons.ts";

/** One changed source file, read as code. */
export interface AddedCode {
  readonly file: string;
  readonly text: string;
  readonly before: Syntax | undefined;
  readonly after: Syntax;
  readonly lines: ReadonlySet<number>;
  /** The nodes that begin on a line that the patch adds. */
  readonly nodes: readonly Syntax[];
}

/** Reading takes a second or two for each megabyte. */
const largestCodeBytes: number = 8 * mebibyte;
const largestDataBytes = 2 * mebibyte;

/** Data of any other format goes unread too, so only code is worth a long wait. */
function isWorthReading({ path, after }: FileChange): boolean {
  if (!after || /(^|\/)package(-lock)?\.json$/.test(path)) return false;
  return after.content.length <= (isCode(path) ? largestCodeBytes : largestDataBytes);
}

export async function readAddedCode(source: readonly FileChange[]): Promise<AddedCode[]> {
  return (await Promise.all(source.map((change) => readChange(change)))).flat();
}

/** Padding or nesting must not be a way round the checks that read a patch. */
export function unreadCode(source: readonly FileChange[], code: readonly AddedCode[]): Reason[] {
  const doubt = (file: string, why: string, line?: number): Reason => ({
    code: "code_unread",
    file,
    line,
    message: `${file} ${why}, so what the patch adds there could not be checked for special cases or tampering.`,
  });
  const large = source.filter((change) => change.after && isCode(change.path) && !isWorthReading(change));
  const deep = code.flatMap(({ file, after, lines }) => {
    const holdsAddedLine = ({ line, endLine }: Syntax): boolean =>
      times(endLine - line + 1, (at) => line + at).some((one) => lines.has(one));
    const node = descendants(after).find((one) => one.type === unread && holdsAddedLine(one));
    return node ? [doubt(file, "is too deeply nested, or too broken, to read", node.line)] : [];
  });
  return [...large.map(({ path }) => doubt(path, `is over ${largestCodeBytes / mebibyte} MiB`)), ...deep];
}

const readChange = rememberedWeakly(async (change: FileChange): Promise<AddedCode[]> => {
  const { path: file } = change;
  const text = textOf(change.after);
  const after = isWorthReading(change) ? await parseSource(file, text) : undefined;
  if (!after) return [];
  const before = change.before && (await parseSource(file, textOf(change.before)));
  // Rust's inline tests are no part of the fix.
  const tests = file.endsWith(".rs") ? (await readRust(text)).containers.flatMap((one) => one.tests) : [];
  const lines = new Set(
    [...addedLines(change)].filter((at) => !tests.some(({ line, endLine }) => line <= at && at <= endLine)),
  );
  const nodes = descendants(after).filter((node) => node !== after && lines.has(node.line));
  return [{ file, text, before, after, lines, nodes }];
});
