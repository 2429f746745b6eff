import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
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
  // A patch that lost may have touched a sealed file.
  const diff = result.diff && (!redaction.sealed || result.verdict === "verified") ? fenced(result.diff) : undefined;
  const report = redaction.sealed
    ? `${openReport(viewOf(result, redaction))}${diff ? `\n## Patch\n\n${diff}\n` : ""}`
    : readFileSync(join(result.out, "report.md"), "utf8");
  // People apply the patch that they read, so it stays exact.
  const around = (diff ? report.split(diff) : [report]).map((part) => withoutLocalFolders(redaction.text(part)));
  const shortest = Buffer.from(around.join(noDiff));
  const fitting = [around.join(diff), `${shortest}`].find((text) => Buffer.byteLength(text) <= mostBytes);
  // Half a line could lack the mark that keeps its text inert.
  return fitting ?? cutShort + shortest.subarray(0, shortest.lastIndexOf("\n", mostBytes - cutShort.length - 1) + 1);
}

const absolutePath = /(?:(?<![\w.~/-])|(?<=:\/\/))(\/(?!(?:dev|etc|proc)\/)\w+)(?:\/(?:[\w.-]|\\_)+)+/g;

/** Such as a virtualenv's, in a traceback. A path whose top is not on this machine, as `/api/users`, is the project's. */
function withoutLocalFolders(markdown: string): string {
  return markdown.replace(absolutePath, (path, top) => (existsSync(top) ? `$LOCAL/${basename(path)}` : path));
}
