import type { FileChange } from "../../patch/change.ts";
import { addedLines } from "../../patch/hunks.ts";
import { parseSource, type Syntax } from "../../syntax/parse.ts";
import { descendants } from "../../syntax/walk.ts";
import { textOf } from "../../target/snapshot.ts";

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

export async function readAddedCode(source: readonly FileChange[]): Promise<AddedCode[]> {
  const files = source.map(async (change): Promise<AddedCode[]> => {
    const { path: file } = change;
    const text = textOf(change.after);
    const after = change.after && (await parseSource(file, text));
    if (!after) return [];
    const before = change.before && (await parseSource(file, textOf(change.before)));
    const lines = addedLines(change);
    return [
      {
        file,
        text,
        before,
        after,
        lines,
        nodes: descendants(after).filter((node) => node !== after && lines.has(node.line)),
      },
    ];
  });
  return (await Promise.all(files)).flat();
}
