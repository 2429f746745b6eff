import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { count, shorten } from "../../support/text.ts";
import { mebibyte } from "../../support/units.ts";
import type { Diff, DiffFile, DiffLine, Finding } from "./schema.ts";
import type { StoredCandidate } from "./stored.ts";

const largestPatchBytes = 4 * mebibyte;
const mostFiles = 100;
const longestLine = 400;

/** The candidate's patch, with each of its reasons on the line that it names. */
export function readDiff(folder: string, { index, reasons, paths }: StoredCandidate, mostLines: number): Diff {
  const name = `candidates/${index}.patch`;
  const size = statSync(join(folder, name), { throwIfNoEntry: false })?.size;
  if (size === undefined)
    return { files: [], omission: paths.length > 0 ? `${name} is not in the run's folder.` : null };
  if (size > largestPatchBytes) return { files: [], omission: `The patch is too large to show. It is ${name}.` };
  try {
    const { files, omission } = diffOf(readFileSync(join(folder, name), "utf8"), { reasons, paths }, mostLines);
    return { files, omission: omission && `${omission} The whole patch is ${name}.` };
  } catch {
    return { files: [], omission: `${name} cannot be read as a diff.` };
  }
}

export function diffOf(
  patch: string,
  { reasons, paths }: Pick<StoredCandidate, "reasons" | "paths">,
  mostLines: number,
): Diff {
  // With the `m` flag, a carriage return in a line could start a section, and hide what follows.
  const sections = patch.split(/(?<=\n)(?=diff --git )/);
  let room = mostLines;
  let linesLeftOut = 0;
  const files = sections.slice(0, mostFiles).flatMap((section): DiffFile[] => {
    const [text = "", binary] = section.split("\nGIT binary patch\n");
    const [parsed] = parsePatch(text);
    if (!parsed) return [];
    const name = (parsed.isDelete ? parsed.oldFileName : parsed.newFileName)?.replace(/^[ab]\//, "") ?? "";
    const all = parsed.hunks.map(linesOf);
    const hunks = all.map((lines) => {
      const shown = lines.slice(0, room);
      room -= shown.length;
      linesLeftOut += lines.length - shown.length;
      return shown;
    });
    const path = inProject(name, paths);
    const findings = place(
      reasons.filter(({ file }) => file === path),
      hunks.flat(),
    );
    const [added = 0, removed = 0] = ["added", "removed"].map(
      (wanted) => all.flat().filter(({ kind }) => kind === wanted).length,
    );
    const remark = remarkOn(parsed, binary !== undefined);
    return [{ path: name, remark, added, removed, findings, hunks: hunks.filter(({ length }) => length > 0) }];
  });
  const leftOut = Object.entries({ line: linesLeftOut, file: sections.length - mostFiles })
    .filter(([, amount]) => amount > 0)
    .map(([noun, amount]) => count(amount, noun));
  return { files, omission: leftOut.length > 0 ? `Not shown: ${leftOut.join(" and ")}.` : null };
}

/** A patch names a file from the repository's top, and a reason from the project's folder. */
function inProject(name: string, paths: readonly string[]): string | undefined {
  return paths.filter((path) => `/${name}`.endsWith(`/${path}`)).sort((a, b) => b.length - a.length)[0] ?? name;
}

function linesOf({ oldStart, newStart, lines }: StructuredPatchHunk): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  return lines
    .filter((line) => !line.startsWith("\\"))
    .map((line) => {
      const kind = line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "context";
      return {
        kind,
        before: kind === "added" ? null : before++,
        after: kind === "removed" ? null : after++,
        text: shorten(line.slice(1).replace(/\r$/, ""), longestLine),
      };
    });
}

/** Puts each finding on its line, and answers with those that have none. */
function place(findings: readonly Finding[], lines: readonly DiffLine[]): Finding[] {
  const unplaced: Finding[] = [];
  for (const finding of findings) {
    const line = lines.find(({ after }) => after === finding.line);
    if (line) line.findings = [...(line.findings ?? []), finding];
    else unplaced.push(finding);
  }
  return unplaced;
}

function remarkOn({ isCreate, isDelete, oldMode, newMode }: StructuredPatch, isBinary: boolean): string | null {
  const change = isCreate ? "new" : isDelete ? "deleted" : oldMode !== newMode && `mode ${oldMode} to ${newMode}`;
  const isLink = [oldMode, newMode].includes("120000");
  return [change, isBinary && "binary", isLink && "symbolic link"].filter(Boolean).join(", ") || null;
}
