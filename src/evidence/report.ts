import type { Reason } from "../referee/reasons.ts";
import { count, oneLine, printable } from "../support/text.ts";
import { notProved } from "./evidence.ts";
import { outcomeOf } from "./outcome.ts";
import { policyEvidence, tally } from "./receipt.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";
import type { RunResult } from "./result.ts";

/** `report.md`: the cause, the change and the outcome, for the person who decides. */
export function reportOf(record: RunRecord, result: RunResult): string {
  const { referee, selected, isolation } = record;
  const ruling = candidateInFocus(record)?.ruling;
  const duties = referee && selected ? Object.entries(policyEvidence(referee, selected)) : [];
  const runs = {
    Base: referee?.baseline.run,
    "With the patch": ruling?.runs.whole ?? ruling?.runs.judged,
    "Sealed, base": referee?.sealedBaseline?.run,
    "Sealed, with the patch": ruling?.runs.sealed,
  };
  const sections: Record<string, readonly string[]> = {
    Cause: result.cause ? [asText(result.cause)] : [],
    Change: result.diff ? [fenced(result.diff)] : [],
    Reasons: result.reasons.map((reason) => `- ${describe(reason)}`),
    Tests: table(
      ["Run", "Passed", "Failed", "Skipped"],
      Object.entries(runs).flatMap(([name, run]) => (run ? [[name, ...Object.values(tally(run.results))]] : [])),
    ),
    "Turned green": table(
      ["Test", "Whose"],
      result.reproductions.slice(0, 50).map(({ test, origin }) => [test, `the ${origin}'s`]),
    ),
    "Set aside": table(
      ["Test", "Why"],
      result.set_aside.map(({ test, cause }) => [test, cause]),
    ),
    Duties: table(
      ["Duty", "Requirement", "The proposer's reason", "Result"],
      duties.map(([name, duty]) => [name, duty.requirement, duty.candidate_reason ?? "", duty.result]),
    ),
    Candidates: table(
      ["Index", "Round", "Status", "Bytes", "Why"],
      record.operation === "repair"
        ? result.candidates.map(({ index, attempt, status, size_bytes, reasons }) => [
            index,
            attempt,
            status,
            size_bytes,
            reasons[0]?.message ?? "",
          ])
        : [],
    ),
    Probes: (ruling?.probes ?? []).map(
      ({ probe, runs, reasons }) => `- ${asText(probe)}: ${count(runs, "run")}, ${count(reasons.length, "finding")}`,
    ),
    Notes: result.notes.map((note) => `- ${asText(note)}`),
    Isolation: isolation
      ? [
          asText(
            `Sandbox: ${isolation.sandbox}. Files: ${isolation.filesystem}. Network: ${isolation.network}. Limits: ${isolation.limits.join(", ")}.`,
          ),
        ]
      : [],
    "What this does not prove": selected ? notProved.map((claim) => `- ${claim}`) : [],
  };
  const body = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length > 0 ? [`## ${title}`, lines.join("\n")] : [],
  );
  return `${[`# patchwarden ${record.operation}: ${result.verdict}`, outcomeOf(result), ...body].join("\n\n")}\n`;
}

function describe({ code, message }: Reason): string {
  return `\`${code}\`: ${asText(message)}`;
}

/** Test names and messages are the project's text, and must not become markup, links or mentions. */
function asText(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>|~#!&@$]|:(?=\/\/)|^[-+=]|(?<=^\d+)[.)]/g, "\\$&");
}

function fenced(diff: string): string {
  const longest = (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}diff\n${printable(diff).replace(/\n$/, "")}\n${fence}`;
}

function table(headings: readonly string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const body = rows.map((row) => line(row.map((cell) => asText(String(cell)))));
  return rows.length > 0 ? [line(headings), line(headings.map(() => "---")), ...body] : [];
}
