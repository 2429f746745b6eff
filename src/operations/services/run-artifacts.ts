import { readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { documentOf, fenced, list, paragraph, rewriteText } from "../../evidence/markdown.ts";
import { type Evidence, withoutSealed } from "../../evidence/sealed.ts";
import { toJson } from "../../support/json.ts";
import { mebibyte } from "../../support/units.ts";
import type { Artifact, artifactNames } from "./artifacts.ts";
import type { Redaction } from "./redaction.ts";
import type { RunView } from "./run-view.ts";

const largestBytes = 32 * mebibyte;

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
    report: report && rewriteText(report, redaction.text),
    evidence: evidence && toJson(redaction.all(isSealed ? withoutSealed(evidence, redaction.isSealed) : evidence)),
  };
  return Object.entries(contents).flatMap(([name, content]) =>
    content ? [{ runId: basename(folder), name, content: Buffer.from(content) }] : [],
  );
}

/** The full report counts the sealed tests that pass and fail, and shows which probes they got as far as. */
export function openReport(view: RunView, diff?: string | null): string {
  const { verdict, outcome, cause, reasons, fixed_tests, changed_files, notes } = view;
  return documentOf(`patchwarden: ${verdict}`, {
    Cause: [paragraph(cause)],
    Change: [list(changed_files)],
    Outcome: [paragraph(outcome)],
    Reasons: [list(reasons)],
    "Turned green": [list(fixed_tests)],
    Notes: [list([...notes, "This run had sealed tests, so the full report stays with whoever holds them."])],
    Patch: [fenced(diff, "diff")],
  });
}
