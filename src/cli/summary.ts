import { join } from "node:path";
import { levelMeanings } from "../evidence/level.ts";
import { outcomeOf } from "../evidence/outcome.ts";
import type { RunResult } from "../evidence/result.ts";
import { describeSpend } from "../evidence/spend.ts";
import { listSome, oneLine, shorten } from "../support/text.ts";
import { indented, type Palette, paletteFor, print, printJson } from "./output.ts";

const mostDiffLines = 200;
const longestDiffLine = 500;

/** Prints a run's result, and answers with the exit code. */
export function report(result: RunResult, json: unknown, succeeded: boolean): number {
  if (json) printJson(result);
  else print(summaryOf(result, paletteFor(process.stdout)));
  return exitCodeOf(result, succeeded);
}

export function exitCodeOf({ verdict }: Pick<RunResult, "verdict">, succeeded: boolean): number {
  return verdict === "inconclusive" ? 2 : succeeded ? 0 : 1;
}

export function passes({ verdict }: RunResult, allowUnproven: unknown): boolean {
  return verdict === "verified" || (verdict === "unproven" && allowUnproven === true);
}

/** The cause, the change and the outcome, in that order. Logs stay in the run's folder. */
export function summaryOf(result: RunResult, palette: Palette): string {
  const { bold, dim, green, red, yellow } = palette;
  const isGood = result.verdict === "verified" || result.reasons[0]?.code === "tests_pass";
  const paint = isGood ? green : result.verdict === "needs_review" || result.verdict === "unproven" ? yellow : red;
  const label =
    result.operation === "check" && result.verdict !== "inconclusive" ? (isGood ? "green" : "red") : result.verdict;
  const losers = result.verdict === "verified" ? result.candidates.filter(({ passed }) => !passed) : [];
  const asides = result.set_aside.map(({ test, cause }) => `${test} (${cause.replaceAll("_", " ")})`);
  const details = [
    ...result.reasons.map(({ code, message }) => `${indented(message)} ${dim(`[${code}]`)}`),
    ...Object.entries(result.policy_evidence ?? {}).map(([name, duty]) =>
      indented(
        `Duty ${name} ${duty.result}: ${duty.requirement}${duty.candidate_reason ? `\n${duty.candidate_reason}` : ""}`,
      ),
    ),
    ...losers
      .slice(0, 10)
      .map(({ index, reasons }) => dim(indented(`Candidate ${index} lost: ${reasons[0]?.message}`))),
    ...(asides.length > 0 ? [indented(`Set aside: ${listSome(asides, 5)}`)] : []),
    ...[result.demo, result.metric].flatMap((claim) => (claim ? [indented(claim.detail)] : [])),
    ...result.notes.map((note) => dim(indented(note))),
  ];
  const level = result.evidence_level;
  const applyIn = result.operation === "repair" && result.selected_index !== null && !result.applied && result.root;
  return [
    ...(result.cause && result.operation !== "check" ? [`${bold("Cause:")} ${oneLine(result.cause)}`] : []),
    ...(result.diff ? [colouredDiff(result.diff, palette)] : []),
    [`${bold(paint(`${label.toUpperCase().replace("_", " ")}:`))} ${outcomeOf(result)}`, ...details].join("\n"),
    [
      ...(result.spend ? [`${bold("Spend:")} ${describeSpend(result.spend)}`] : []),
      ...(level ? [`${bold("Level:")} ${level}, ${levelMeanings[level]}`] : []),
      `${bold("Evidence:")} ${oneLine(result.out)}`,
      ...(applyIn
        ? [`${bold("To apply:")} git -C ${quoted(applyIn)} apply ${quoted(join(result.out, "repair.patch"))}`]
        : []),
    ].join("\n"),
  ]
    .map((part) => `\n${part}`)
    .join("\n");
}

function quoted(path: string): string {
  return /^[\w@%+=:,./-]+$/.test(path) ? path : `'${oneLine(path).replaceAll("'", "'\\''")}'`;
}

export function colouredDiff(diff: string, { bold, cyan, dim, green, red }: Palette): string {
  const lines = diff
    .trimEnd()
    .split(/\r?\n/)
    .filter((line) => !line.startsWith("index "))
    // A change of mode, an empty file or a binary one is named by this line alone.
    .filter((line, at, all) => !(line.startsWith("diff --git ") && all[at + 1]?.startsWith("--- ")))
    .map((line) => shorten(line, longestDiffLine));
  const shown = lines.slice(0, mostDiffLines).map((line) => {
    if (/^(---|\+\+\+) /.test(line)) return bold(line);
    return ({ "+": green, "-": red, "@": cyan }[line.charAt(0)] ?? String)(line);
  });
  return [
    ...shown,
    ...(lines.length > mostDiffLines ? [dim(`... ${lines.length - mostDiffLines} more lines`)] : []),
  ].join("\n");
}
