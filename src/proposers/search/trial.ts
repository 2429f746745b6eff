import type { FileChange } from "../../patch/change.ts";
import { shorten } from "../../support/text.ts";
import { withText } from "../../target/snapshot.ts";
import type { Trial } from "./agenda.ts";
import { applyEdit } from "./edits/edit.ts";
import { kinds } from "./edits/kinds.ts";

export function changesOf({ suspect: { file }, edit }: Trial): FileChange[] {
  return [{ path: file.path, before: file.state, after: withText(file.state, applyEdit(file.text, edit)) }];
}

/** Among edits that pass, the line's rank has mostly been borne out, so it counts for less than in the search. */
export function naturalnessOf({ suspect, edit }: Trial): number {
  return edit.weight * Math.sqrt(suspect.weight);
}

export function lineOf({ suspect: { file }, edit }: Trial): number {
  return file.text.slice(0, edit.start).split("\n").length;
}

/** "`a < b` becomes `a <= b` at calc.py:3" */
export function changeIn(trial: Trial): string {
  const { suspect, edit } = trial;
  const { text, path } = suspect.file;
  const shown = (code: string): string => `\`${shorten(code.trim().replace(/\s+/g, " "), 120)}\``;
  const place = `${path}:${lineOf(trial)}`;
  if (edit.start === edit.end && edit.text.includes("\n"))
    return `${shown(edit.text.replace(/^,/, ""))} is added at ${place}`;
  const head = text.slice(text.lastIndexOf("\n", edit.start - 1) + 1, edit.start);
  const tail = /^.*/.exec(text.slice(edit.end, edit.end + 200))?.[0] ?? "";
  const [before, after] = [text.slice(edit.start, edit.end), edit.text].map((code) => shown(head + code + tail));
  return before === after ? `${before} changes its depth at ${place}` : `${before} becomes ${after} at ${place}`;
}

export function causeOf(trial: Trial): string {
  return `${kinds[trial.edit.kind][1]}: ${changeIn(trial)}.`;
}
