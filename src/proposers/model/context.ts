import { linesOf } from "../../patch/edits/edit.ts";
import type { Referee } from "../../referee/referee.ts";
import { unique } from "../../support/collections.ts";
import { listSome } from "../../support/text.ts";
import { languageOf } from "../../syntax/parse.ts";
import { type Library, whileTheyFit } from "./library.ts";
import { byRelevance, definitionsIn } from "./relevance.ts";
import { suspiciousLines } from "./suspicion.ts";

/** Shares of the room. The source gets whatever the tests leave, less the outline's. */
const shares = { tests: 0.25, outline: 0.15, oneFile: 0.4 };
const linesAround = 12;

/** The project as a model sees it, in about `bytes`: the failing tests, the suspicious code, and an outline of the rest. */
export async function projectContext(referee: Referee, library: Library, bytes: number): Promise<string> {
  const suspects = await suspiciousLines(referee, library);
  const { wanted, others } = byRelevance(referee, library);
  const parts: string[] = [];
  const shownWhole = new Set<string>();
  let used = 0;
  const show = (path: string, focus: readonly number[], room: number): void => {
    const text = library.text(path);
    if (text === undefined || shownWhole.has(path)) return;
    const whole = Buffer.byteLength(text) < room ? whileTheyFit([library.excerpt(path, Infinity)], room) : [];
    if (whole.length > 0) shownWhole.add(path);
    const shown = whole.length > 0 ? whole : excerptsAround(library, path, focus, room);
    parts.push(...shown);
    used += Buffer.byteLength(shown.join("\n"));
  };

  for (const path of unique(referee.targets.map(({ file }) => file)))
    show(path, linesOfTests(referee, path, library), shares.tests * bytes - used);
  const roomForSource = (): number => (1 - shares.outline) * bytes - used;
  const source = unique([...wanted, ...suspects.keys(), ...others]);
  const allFits = library.firstWithin(source, roomForSource()).length === source.length;
  for (const path of source) {
    const focus = suspects.get(path) ?? (wanted.includes(path) ? [1] : []);
    show(path, focus, Math.min(roomForSource(), allFits ? Infinity : shares.oneFile * bytes));
  }

  const hints = [...suspects].slice(0, 5).map(([path, lines]) => `${path}: lines ${lines.slice(0, 6).join(", ")}`);
  const ranking = hints.length > 0 ? [library.tag("suspects", hints.join("\n"))] : [];
  const rest = unique([...suspects.keys(), ...others, ...[...library.files.paths].sort()]);
  const unseen = rest.filter((path) => !shownWhole.has(path));
  const outline = outlineOf(unseen, library, bytes - used - Buffer.byteLength(ranking.join("")));
  return [...parts, ...ranking, outline].join("\n");
}

/** The likeliest stretches that fit, in the file's order. */
function excerptsAround(library: Library, path: string, focus: readonly number[], room: number): string[] {
  let fitting: string[] = [];
  for (let taken = 1; taken <= Math.min(focus.length, 40); taken += 1) {
    const ranges: [number, number][] = [];
    for (const line of focus.slice(0, taken).sort((a, b) => a - b)) {
      const previous = ranges.at(-1);
      if (previous && line - linesAround <= previous[1] + 1) previous[1] = line + linesAround;
      else ranges.push([Math.max(1, line - linesAround), line + linesAround]);
    }
    const excerpts = ranges.map(([first, last]) => library.excerpt(path, Infinity, first, last));
    if (whileTheyFit(excerpts, room).length < excerpts.length) break;
    fitting = excerpts;
  }
  return fitting;
}

/** A line within each failing test of a file, then its imports. */
function linesOfTests({ targets }: Referee, path: string, library: Library): number[] {
  const lines = linesOf(library.text(path) ?? "");
  const names = targets
    .filter(({ file }) => file === path)
    .map(
      ({ id }) =>
        id
          .replace(/\[.*/s, "")
          .split(/::| > /)
          .at(-1) ?? id,
    );
  const starts = unique(names).map((name) => lines.findIndex((line) => line.includes(name)));
  return [...starts.filter((start) => start >= 0).map((start) => start + linesAround - 1), 1];
}

function outlineOf(paths: readonly string[], library: Library, room: number): string {
  const rows = paths.slice(0, 2000).map((path) => {
    const names = languageOf(path) ? unique(definitionsIn(library.text(path) ?? "")) : [];
    return names.length > 0 ? `${path}: ${listSome(names, 12)}` : path;
  });
  const shown = whileTheyFit(rows, room - 100);
  const more = paths.length > shown.length ? [`and ${paths.length - shown.length} more files`] : [];
  return library.tag("outline", [...shown, ...more].join("\n"));
}
