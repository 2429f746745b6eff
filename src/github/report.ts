import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fenced, rewriteText } from "../evidence/markdown.ts";
import type { RunResult } from "../evidence/result.ts";
import { Redaction } from "../operations/services/redaction.ts";
import { openReport } from "../operations/services/run-artifacts.ts";
import { viewOf } from "../operations/services/run-view.ts";
import { redact, type Secrets } from "../proposers/redact.ts";

const noDiff = "The patch is too long to show here.";
const cutShort = "**The report is cut short here. The run's folder has it whole.**\n\n";

/** A run's report for others to read: with no sealed test, secret or path of this machine, and within `mostBytes`. */
export function publicReport(
  result: RunResult,
  options: { repo?: string; sealed?: string },
  mostBytes: number,
  secrets: Secrets = {},
): string {
  const redaction = new Redaction(result, options);
  // A patch that lost may have touched a sealed file.
  const report = redaction.sealed
    ? openReport(viewOf(result, redaction), result.verdict === "verified" ? result.diff : null)
    : readFileSync(join(result.out, "report.md"), "utf8");
  const cleaned = rewriteText(report, (text) => withoutLocalFolders(redaction.text(redact(text, secrets))));
  // What is left of a secret by now is in the patch.
  const whole = redact(cleaned, secrets);
  const shortest = result.diff ? cleaned.replace(fenced(result.diff, "diff").markdown, noDiff) : cleaned;
  const fitting = [whole, shortest].find((text) => Buffer.byteLength(text) <= mostBytes);
  // Half a line could lack the mark that keeps its text inert.
  const bytes = Buffer.from(shortest);
  return fitting ?? cutShort + bytes.subarray(0, bytes.lastIndexOf("\n", mostBytes - cutShort.length - 1) + 1);
}

const absolutePath = /(?:(?<![\w.~/-])|(?<=:\/\/))(\/(?!(?:dev|etc|proc)\/)\w+)(?:\/[\w.-]+)+/g;

/** Such as a virtualenv's, in a traceback. A path whose top is not on this machine, as `/api/users`, is the project's. */
function withoutLocalFolders(text: string): string {
  return text.replace(absolutePath, (path, top) => (existsSync(top) ? `$LOCAL/${basename(path)}` : path));
}
