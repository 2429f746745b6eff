import { type FileChange, sameState } from "../patch/change.ts";
import { type Hunk, hunksOf, withoutHunk } from "../patch/hunks.ts";
import { lineDiffOf } from "../patch/line-diff.ts";
import { withoutEach } from "../support/collections.ts";
import { textOf } from "../target/snapshot.ts";

interface Piece {
  readonly change: FileChange;
  readonly hunk: Hunk;
  readonly removed: string;
  readonly added: string;
}

export interface Trimmed {
  readonly changes: readonly FileChange[];
  readonly dropped: readonly Piece[];
  /** Hunks beyond the limit, which stay untried. */
  readonly untried: number;
}

const mostTried = 12;
const keywords = ["import", "from", "def", "class", "function", "const", "let", "var", "export", "async"];
const defines = new RegExp(String.raw`^[ \t]*(?:(?:${keywords.join("|")})\b|[\w.$]+ *(?::.+)?=).*`, "gm");

/** Drops each hunk that the rest `suffices` without, unless the rest gives reason to think it right. */
export async function dropSpareHunks(
  changes: readonly FileChange[],
  suffices: (rest: readonly FileChange[]) => Promise<boolean>,
): Promise<Trimmed> {
  const pieces = changes.flatMap(piecesOf);
  const dropFrom = async (suspects: readonly Piece[]): Promise<Piece[]> => {
    let dropped: Piece[] = [];
    // From the end, so that a use goes before the import or the definition that it needs.
    for (const piece of suspects.toReversed()) {
      const trial = [piece, ...dropped];
      const kept = pieces.filter((other) => !trial.includes(other));
      if (kept.length > 0 && !isLeanedOn(piece, kept) && (await suffices(without(changes, trial)))) dropped = trial;
    }
    return dropped;
  };
  const spare = await dropFrom(pieces.slice(0, mostTried));
  const neededEdits = new Set(pieces.filter((piece) => !spare.includes(piece)).map(editOf));
  // The same edit in a second place most likely mends the same bug, where no test looks.
  const unrelated = spare.filter((piece) => editOf(piece) === undefined || !neededEdits.has(editOf(piece)));
  const dropped = unrelated.length < spare.length ? await dropFrom(unrelated) : spare;
  return { changes: without(changes, dropped), dropped, untried: Math.max(0, pieces.length - mostTried) };
}

function piecesOf(change: FileChange): Piece[] {
  const { before, after } = lineDiffOf(change);
  const text = (lines: readonly string[], start: number, amount: number): string =>
    lines.slice(start - 1, start - 1 + amount).join("");
  return hunksOf(change).map((hunk) => ({
    change,
    hunk,
    removed: text(before, hunk.oldStart, hunk.oldLines),
    added: text(after, hunk.newStart, hunk.newLines),
  }));
}

function without(changes: readonly FileChange[], dropped: readonly Piece[]): FileChange[] {
  // Undone from the end, the earlier hunks keep their line numbers.
  const undo = (change: FileChange): FileChange =>
    dropped.filter((piece) => piece.change === change).reduceRight((rest, { hunk }) => withoutHunk(rest, hunk), change);
  return changes.map(undo).filter(({ before, after }) => !sameState(before, after));
}

/** Whether it brings in a name that another hunk uses, perhaps on a path that no test takes. */
function isLeanedOn({ change, added }: Piece, others: readonly Piece[]): boolean {
  const namesIn = (text: string): string[] => text.match(/[A-Za-z_$][\w$]*/g) ?? [];
  const known = new Set([...namesIn(textOf(change.before)), ...keywords]);
  const used = new Set(others.flatMap((other) => namesIn(other.added)));
  return namesIn(added.match(defines)?.join("\n") ?? "").some((name) => !known.has(name) && used.has(name));
}

/** The tokens that a hunk takes out and puts in. `undefined` where it changes only the layout. */
function editOf({ removed, added }: Piece): string | undefined {
  const tokensIn = (text: string): string[] => text.match(/\w+|[^\w\s]/g) ?? [];
  const [was, now] = [tokensIn(removed), tokensIn(added)];
  const edit = [withoutEach(was, now), withoutEach(now, was)];
  return edit.flat().length > 0 ? JSON.stringify(edit) : undefined;
}
