import { join } from "node:path";
import { describeRun, type SnippetStatus } from "../evidence/snippet.ts";
import { describeSpend } from "../evidence/spend.ts";
import type { SnippetResult } from "../operations/snippet.ts";
import { oneLine } from "../support/text.ts";
import { looksLikeNotebook } from "../target/notebook.ts";
import { indented, type Palette } from "./output.ts";
import { colouredDiff } from "./summary.ts";

const outcomes: Readonly<Record<SnippetStatus, string>> = {
  fix_verified: "The program failed, and with this change it passes.",
  candidate_failed: "The candidate is not a fix.",
  no_fix_found: "No fix was found.",
  needs_review: "The change may be right, but only a person can say.",
  original_passed: "No fix is claimed.",
  no_expected_output: "No fix is claimed.",
  input_too_large: "Nothing could be judged.",
  inconclusive: "Nothing could be judged.",
};
const mostCodeLines = 60;

/** The cause, the fixed code and the outcome, in that order. */
export function snippetSummary(result: SnippetResult, palette: Palette): string {
  const { bold, dim, green, red, yellow } = palette;
  const { verdict, evidence_level: level, fixed_code: fixed, out } = result;
  const paint = verdict === "verified" ? green : verdict === "needs_review" || verdict === "unproven" ? yellow : red;
  const code = fixed ?? result.suggested_code;
  const [title, stem] = fixed ? ["Fixed code", "fixed"] : ["Suggested code, not verified", "suggested"];
  const isNotebook = code !== null && looksLikeNotebook(code);
  const isShown = code !== null && !isNotebook && code.split("\n").length <= mostCodeLines;
  const saved = result.applied ? "written into your file" : oneLine(join(out, stem + (isNotebook ? ".ipynb" : ".py")));
  const details = [
    ...result.reasons.map(({ code, message }) => `${indented(message)} ${dim(`[${code}]`)}`),
    ...result.test_results.map(({ name, written_by, before, after }) =>
      indented(
        `${name}${written_by === "model" ? " (model-written)" : ""}: before, ${describeRun(before)}; after, ${describeRun(after)}`,
      ),
    ),
    ...result.notes.map((note) => dim(indented(note))),
  ];
  const label = bold(paint(`${verdict.toUpperCase().replace("_", " ")}${level ? ` (${level})` : ""}:`));
  return [
    ...(result.cause ? [`${bold("Cause:")} ${indented(result.cause).trimStart()}`] : []),
    ...(result.diff ? [colouredDiff(result.diff, palette)] : []),
    ...(code
      ? [
          `${bold(`${title}:`)} ${saved}${isShown ? indented(`\n${code.replace(/^\ufeff/, "").trimEnd()}`).slice(2) : ""}`,
        ]
      : []),
    [`${label} ${outcomes[result.status]}`, ...details].join("\n"),
    [
      ...(result.spend ? [`${bold("Spend:")} ${describeSpend(result.spend)}`] : []),
      `${bold("Evidence:")} ${oneLine(out)}`,
    ].join("\n"),
  ]
    .map((part) => `\n${part}`)
    .join("\n");
}
