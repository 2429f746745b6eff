import { type Reason, verdictOfCode } from "../referee/reasons.ts";
import { unique } from "../support/collections.ts";
import { printable } from "../support/text.ts";
import { version } from "../support/version.ts";
import type { RunRecord } from "./record.ts";

const levels = {
  inconclusive: "error",
  rejected: "error",
  needs_review: "warning",
  unproven: "note",
  verified: "none",
};

/** The reasons as SARIF 2.1.0, for code scanning tools. */
export function sarifOf(record: RunRecord): object {
  const findings = record.reasons.filter(({ code }) => code !== "failure_fixed" && code !== "tests_pass");
  const results = findings.map((reason) => ({
    ruleId: reason.code,
    level: levels[verdictOfCode(reason.code)],
    // In SARIF, square brackets in a message make a link.
    message: { text: printable(reason.message).replace(/[\\[\]]/g, "\\$&") },
    locations: locationsOf(reason, record),
  }));
  const rules = unique(findings.map(({ code }) => code)).map((id) => ({ id }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "patchwarden", version, rules } }, results }],
  };
}

/** Viewers show a finding at its place, so one that names no file takes its test's, or else the patch's first. */
function locationsOf({ code, file, line, test }: Reason, { target, referee, candidates }: RunRecord): object[] {
  const named = code === "unsafe_path" ? undefined : file;
  const path =
    named || referee?.baseline.inventory.get(test ?? "")?.file || candidates.flatMap(({ changes }) => changes)[0]?.path;
  if (!path) return [];
  // By way of UTF-8, since a lone surrogate in a proposal's path has no percent-encoding.
  const fromTop = Buffer.from(`${target?.repository.prefix ?? ""}${path}`).toString();
  const uri = fromTop.split("/").map(encodeURIComponent).join("/");
  return [{ physicalLocation: { artifactLocation: { uri }, ...(named && line && { region: { startLine: line } }) } }];
}
