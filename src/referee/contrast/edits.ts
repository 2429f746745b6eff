import type { FileChange } from "../../patch/change.ts";
import { type Hunk, hunksOf } from "../../patch/hunks.ts";
import type { Sampling } from "../../runners/insight.ts";
import { unique } from "../../support/collections.ts";
import { literalsIn } from "../../syntax/literals.ts";
import { languageOf, parseSource, type Syntax } from "../../syntax/parse.ts";
import { type Snapshot, textOf, withText } from "../../target/snapshot.ts";
import { instrumented, namedFunctions } from "./instrument.ts";

/** What several candidates edit between them. */
export interface Edits {
  readonly paths: readonly string[];
  /** The keys of the functions around the edits. `undefined` where an edit lies outside them, and so may affect any. */
  readonly functions: ReadonlySet<string> | undefined;
  /** The numbers and strings in the edited lines. */
  readonly constants: readonly (string | number)[];
}

export async function editsIn(changes: readonly FileChange[]): Promise<Edits> {
  const trees = await Promise.all(changes.map(({ path, after }) => parseSource(path, textOf(after))));
  const hunks = changes.flatMap((change, index) =>
    hunksOf(change).map((hunk) => {
      const tree = trees[index];
      const functions = tree ? namedFunctions(change.path, tree) : [];
      const literals = tree ? literalsIn(tree) : [];
      return {
        keys: functions.filter(({ node }) => touches(hunk, node)).map(({ key }) => key),
        constants: literals.filter(({ node }) => touches(hunk, node)).map(({ value }) => value),
      };
    }),
  );
  return {
    paths: unique(changes.map(({ path }) => path)),
    functions: hunks.every(({ keys }) => keys.length > 0) ? new Set(hunks.flatMap(({ keys }) => keys)) : undefined,
    constants: unique(hunks.flatMap(({ constants }) => constants)),
  };
}

function touches({ newStart, newLines }: Hunk, { line, endLine }: Syntax): boolean {
  // A deletion has no lines of its own, and counts for the line above it.
  return line < newStart + newLines && endLine >= (newLines > 0 ? newStart : newStart - 1);
}

/** A candidate as the probe `sampled` needs it. */
export interface Prepared extends Pick<Sampling, "edited"> {
  readonly files: Snapshot;
}

/** `onTheWay`: the other files through which tests reach the edits. */
export async function prepare(candidate: Snapshot, edits: Edits, onTheWay: readonly string[]): Promise<Prepared> {
  const isEdited = ({ key }: { key: string }): boolean => edits.functions?.has(key) ?? true;
  const edited: Record<string, number[]> = {};
  let files = candidate;
  for (const path of unique([...edits.paths, ...onTheWay.filter((path) => languageOf(path) === "javascript")])) {
    const text = candidate.text(path);
    const tree = text && languageOf(path) ? await parseSource(path, text) : undefined;
    if (!tree) continue;
    const functions = namedFunctions(path, tree);
    if (languageOf(path) === "python") edited[path] = functions.filter(isEdited).map(({ node }) => firstLineOf(node));
    else
      files = files.with([{ path, after: withText(files.read(path), instrumented(path, text, functions, isEdited)) }]);
  }
  return { files, edited: edits.functions && edited };
}

/** To Python, a function begins at its first decorator. */
function firstLineOf({ parent, line }: Syntax): number {
  return parent?.type === "decorated_definition" ? parent.line : line;
}
