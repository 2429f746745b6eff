import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { asText } from "../../evidence/markdown.ts";
import type { Reason } from "../../referee/reasons.ts";
import { toJson } from "../../support/json.ts";
import { mebibyte } from "../../support/units.ts";
import type { Artifact, artifactNames } from "./artifacts.ts";
import type { Redaction } from "./redaction.ts";
import type { RunView } from "./run-view.ts";

const largestBytes = 32 * mebibyte;

type Fields = Readonly<Record<string, unknown>>;

interface Evidence extends Fields {
  readonly reasons: readonly Reason[];
  readonly sealed: Fields | null;
  readonly candidates: readonly (Fields & { reasons: readonly Reason[]; runs: Fields })[];
}

/**
 * The patch keeps its exact bytes. The report and the evidence are written for people, so an agent gets copies.
 * With sealed tests, its report is made anew from `view`.
 */
export function artifactsOf(folder: string, redaction: Redaction, view?: RunView): Artifact[] {
  const read = (name: string): Buffer | undefined => {
    const size = statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? Infinity;
    return size <= largestBytes ? readFileSync(join(folder, name)) : undefined;
  };
  const isSealed = redaction.sealed !== undefined;
  const evidence: Evidence | null = JSON.parse(read("evidence.json")?.toString() ?? "null");
  const report = isSealed ? view && openReport(view) : read("report.md")?.toString();
  const contents: Record<(typeof artifactNames)[number], Buffer | string | undefined | null> = {
    patch: read("repair.patch"),
    report: report && redaction.text(report),
    evidence: evidence && toJson(redaction.all(isSealed ? openEvidence(evidence, redaction) : evidence)),
  };
  return Object.entries(contents).flatMap(([name, content]) =>
    content ? [{ runId: basename(folder), name, content: Buffer.from(content) }] : [],
  );
}

function pick(from: Fields, names: readonly string[]): Fields {
  return Object.fromEntries(names.map((name) => [name, from[name]]));
}

/** It lists what may be shown, so that a field added to the evidence is withheld until somebody has thought about it. */
function openEvidence(evidence: Evidence, redaction: Redaction): Fields {
  return {
    ...pick(evidence, ["schema_version", "run_id", "verdict", "evidence_level", "isolation", "not_proved"]),
    ...pick(evidence, ["policy_evidence", "set_aside", "base"]),
    reasons: redaction.reasons(evidence.reasons),
    sealed: evidence.sealed && pick(evidence.sealed, ["candidates_tried"]),
    candidates: evidence.candidates.map((candidate) => ({
      ...pick(candidate, ["index", "attempt", "verdict", "sha256"]),
      reasons: redaction.reasons(candidate.reasons),
      runs: pick(candidate.runs, ["partial", "judged", "whole", "unpatched"]),
    })),
  };
}

/** The full report counts the sealed tests that pass and fail, and shows which probes they got as far as. */
export function openReport({ verdict, outcome, cause, reasons, fixed_tests, changed_files, notes }: RunView): string {
  const sections = {
    Cause: cause ? [cause] : [],
    Change: changed_files,
    Outcome: [outcome],
    Reasons: reasons.map(({ code, message }) => `${code}: ${message}`),
    "Turned green": fixed_tests,
    Notes: [...notes, "This run had sealed tests, so the full report stays with whoever holds them."],
  };
  const body = Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([title, lines]) => `## ${title}\n\n${lines.map((line) => `- ${asText(line)}\n`).join("")}`);
  return [`# patchwarden: ${verdict}\n`, ...body].join("\n");
}
