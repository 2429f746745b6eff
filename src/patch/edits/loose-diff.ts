import { excerpt } from "../excerpt.ts";
import { PatchError } from "../patch-error.ts";
import { isFence, joinLines, linesOf, type Rewrites, type TextEdit, type WholeFile } from "./edit.ts";

interface Hunk {
  readonly header: string;
  readonly body: string[];
}

interface FileDiff {
  readonly from: string;
  readonly to: string;
  readonly hunks: Hunk[];
}

const nothing = "/dev/null";
const beyondText = /^((rename|copy) from |old mode |GIT binary patch)/;

/**
 * Reads a unified diff as a model writes one. Its numbers are seldom right, so each hunk becomes an edit that is placed
 * by its text; `applyPatch` would trust the numbers, and take the nearest of several places as git does.
 */
export function parseLooseDiff(text: string, paths: ReadonlySet<string>): Rewrites {
  const [edits, files]: [TextEdit[], WholeFile[]] = [[], []];
  for (const { from, to, hunks } of fileDiffsIn(linesOf(text))) {
    const unlabelled = (name: string): string =>
      paths.has(name) && !(from.startsWith("a/") && to.startsWith("b/")) ? name : name.replace(/^[ab]\//, "");
    const path = unlabelled(to === nothing ? from : to);
    if (to === nothing) files.push({ path, content: null });
    else if (from === nothing || unlabelled(from) === path) for (const edit of editsOf(path, hunks)) edits.push(edit);
    else throw malformed(`it renames ${excerpt(from)}. Delete that file, and give the new one whole`);
  }
  return { edits, files };
}

function malformed(problem: string): PatchError {
  return new PatchError("malformed_patch", `The diff is malformed: ${problem}.`);
}

function fileDiffsIn(lines: readonly string[]): FileDiff[] {
  const diffs: FileDiff[] = [];
  const nameIn = (line = ""): string => line.slice(4).replace(/\t.*/, "").trim();
  let hunk: Hunk | undefined;
  let interruption: string | undefined;
  let isFenced = false;
  for (let at = 0; at < lines.length; at += 1) {
    const line = lines[at] ?? "";
    if (line.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ") && lines[at + 2]?.startsWith("@@")) {
      diffs.push({ from: nameIn(line), to: nameIn(lines[++at]), hunks: [] });
    } else if (line.startsWith("@@")) {
      [hunk, interruption] = [{ header: line, body: [] }, undefined];
      if (!diffs.at(-1)?.hunks.push(hunk)) throw malformed('a hunk has no "--- a/FILE" and "+++ b/FILE" above it');
    } else if (beyondText.test(line)) throw malformed(`${excerpt(line)} is no change of text. Give whole files`);
    else if (isFence(line)) [hunk, interruption, isFenced] = [undefined, undefined, !isFenced];
    else if (hunk && /^([ +-]|$)/.test(line)) hunk.body.push(line);
    else if (hunk && !line.startsWith("\\")) [hunk, interruption] = [undefined, line];
    else if (interruption !== undefined && /^[+-]/.test(line))
      throw malformed(`a hunk is broken by ${excerpt(interruption)}. Start each line with a space, "+" or "-"`);
  }
  const isCutOff = hunk ? isFenced || stopsShort(hunk) : /^(diff --git|index) /.test(lines.at(-1) ?? "");
  if (isCutOff || (isFenced && interruption !== undefined)) throw malformed("it is cut off");
  return diffs;
}

/** At the very end of a text, a wrong count cannot be told from a loss, unless context follows the last change. */
function stopsShort({ header, body }: Hunk): boolean {
  const promised = Number(/\+\d+,(\d+)/.exec(header)?.[1] ?? 0);
  return /^[+-]/.test(body.at(-1) ?? "") && sideOf(body, "+").length < promised;
}

function editsOf(path: string, hunks: readonly Hunk[]): TextEdit[] {
  let growth = 0;
  return hunks.map(({ header, body }) => {
    const trimmed = body.slice(0, body.findLastIndex((line) => line !== "") + 1);
    if (!trimmed.some((line) => /^[+-]/.test(line))) throw malformed(`the hunk ${excerpt(header)} changes nothing`);
    const [before, after] = [sideOf(trimmed, "-"), sideOf(trimmed, "+")];
    const stated = /^@@ -(\d+)/.exec(header)?.[1];
    const line = stated === undefined ? undefined : Number(stated) + growth;
    growth += after.length - before.length;
    return { path, search: joinLines(before), replace: joinLines(after), hunk: { line } };
  });
}

function sideOf(body: readonly string[], sign: "-" | "+"): string[] {
  return body.filter((line) => line.startsWith(sign) || !/^[+-]/.test(line)).map((line) => line.slice(1));
}
