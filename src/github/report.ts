import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fenced } from "../evidence/markdown.ts";
import type { RunResult } from "../evidence/result.ts";
import { Redaction } from "../operations/services/redaction.ts";
import { openReport } from "../operations/services/run-artifacts.ts";
import { viewOf } from "../operations/services/run-view.ts";

const noDiff = "The patch is too long to show here.";
const cutShort = "**The report is cut short here. The run's folder has it whole.**\n\n";

/** A run's report for others to read: with no sealed test and no path of this machine, and within `mostBytes`. */
export function publicReport(
  result: RunResult,
  options: { repo?: string; sealed?: string },
  mostBytes: number,
): string {
  const redaction = new Redaction(result, options);
  const touchesSealed = result.candidates.some(({ paths }) => paths.some(redaction.isSealed));
  const diff = result.diff && !touchesSealed ? fenced(result.diff) : undefined;
  const report = redaction.sealed
    ? `${openReport(viewOf(result, redaction))}${diff ? `\n## Patch\n\n${diff}\n` : ""}`
    : readFileSync(join(result.out, "report.md"), "utf8");
  // People apply the patch that they read, so it stays exact.
  const around = (diff ? report.split(diff) : [report]).map(redaction.text);
  const shortest = Buffer.from(around.join(noDiff));
  const fitting = [around.join(diff), `${shortest}`].find((text) => Buffer.byteLength(text) <= mostBytes);
  // Half a line could lack the mark that keeps its text inert.
  return fitting ?? cutShort + shortest.subarray(0, shortest.lastIndexOf("\n", mostBytes - cutShort.length - 1) + 1);
}
