import { existsSync } from "node:fs";
import { join } from "node:path";
import { limits } from "../../runners/snippet/limits.ts";
import { unique } from "../../support/collections.ts";
import { readInput } from "../../support/json.ts";
import { printable, shorten } from "../../support/text.ts";
import { levelMeanings } from "../level.ts";
import { textsUnder } from "../markdown.ts";
import { outcomeOf } from "../outcome.ts";
import { focusAmong } from "../result.ts";
import { closedFileMessage, sealedPaths, withoutSealed } from "../sealed.ts";
import { describeSpend } from "../spend.ts";
import { readDiff } from "./diff.ts";
import { factsOf } from "./facts.ts";
import { logsOf } from "./logs.ts";
import { matrixOf } from "./matrix.ts";
import type { Diff, PageCandidate, RunPage } from "./schema.ts";
import { readStored, type StoredCandidate, type StoredEvidence } from "./stored.ts";

const mostCandidates = 24;
const mostItems = 50;
const mostLines = { inFocus: 2000, other: 150 };
const longestText = 2000;
const withheldDiff: Diff = { files: [], omission: closedFileMessage };

/** Reads a finished run's folder, of this version or of 0.1.0. It checks no signature. */
export function runPageOf(folder: string, { withholdSealed }: { withholdSealed: boolean }): RunPage {
  const { receipt, evidence: whole } = readStored(folder);
  const withholds = withholdSealed && (whole.sealed !== null || receipt.replay.sealed !== undefined);
  const isSealed = sealedPaths(receipt.replay);
  const evidence = withholds ? withoutSealed(whole, isSealed) : whole;
  const { reasons, evidence_level: level, demo, metric, sealed } = evidence;
  const focus = focusAmong(evidence.candidates, receipt.selected_index);
  const shown = mostTelling(evidence.candidates, focus);
  const diffOf = (candidate: StoredCandidate): Diff =>
    withholds && whole.candidates.find(({ index }) => index === candidate.index)?.paths.some(isSealed)
      ? withheldDiff
      : readDiff(folder, candidate, candidate === focus ? mostLines.inFocus : mostLines.other);
  // In a run's folder, only the report has the cause and the notes.
  const report = readInput(join(folder, "report.md"), "the report").toString();
  const details = [demo, metric].flatMap((claim) => claim?.detail ?? []);
  return legible({
    schema_version: "patchwarden-page/v1",
    run_id: receipt.run_id,
    operation: receipt.operation,
    verdict: receipt.verdict,
    outcome: outcomeOf({ ...receipt, reasons }),
    cause: textsUnder("Cause", report)[0] ?? null,
    reasons: reasons.slice(0, mostItems),
    evidence_level: level ? { level, meaning: levelMeanings[level], details } : null,
    spend: receipt.spend ? describeSpend(receipt.spend) : null,
    started_at: receipt.started_at,
    finished_at: receipt.finished_at,
    selected_index: receipt.selected_index,
    focus_index: focus?.index ?? null,
    candidates: shown.map((candidate) => candidateOf(candidate, evidence, diffOf(candidate))),
    candidates_total: evidence.candidates.length,
    ...matrixOf(evidence, shown, focus),
    sealed: sealed && { candidates_tried: sealed.candidates_tried, withheld: withholds },
    cases: evidence.test_results?.slice(0, mostItems) ?? [],
    program: receipt.operation === "snippet" ? readProgram(folder) : null,
    notes: textsUnder("Notes", report).slice(0, mostItems),
    not_proved: evidence.not_proved.slice(0, mostItems),
    facts: factsOf(receipt, evidence),
    ...logsOf(evidence, shown),
  });
}

/** A script is at most 64 KiB. A notebook is JSON, and is better opened than read. */
function readProgram(folder: string): RunPage["program"] {
  const name = ["fixed.py", "suggested.py"].find((one) => existsSync(join(folder, one)));
  return name
    ? { name, text: shorten(readInput(join(folder, name), "the program").toString(), limits.sourceBytes) }
    : null;
}

/** There may be ten thousand. The one in focus comes first, then the others that were not rejected. */
function mostTelling(candidates: readonly StoredCandidate[], focus: StoredCandidate | undefined): StoredCandidate[] {
  const unrefused = candidates.filter(({ verdict }) => verdict !== "rejected");
  return unique([...(focus ? [focus] : []), ...unrefused, ...candidates]).slice(0, mostCandidates);
}

function candidateOf(candidate: StoredCandidate, { ranking }: StoredEvidence, diff: Diff): PageCandidate {
  const { index, verdict, sha256, steps = null } = candidate;
  return {
    ...{ index, verdict, sha256, steps, diff },
    round: candidate.attempt,
    label: candidate.label ?? null,
    proposer: candidate.proposer ?? null,
    trimmed_from: candidate.trimmed_from ?? null,
    reasons: candidate.reasons.slice(0, mostItems),
    why_it_lost: ranking?.groups.find(({ members }) => members.includes(index))?.why_it_lost ?? null,
  };
}

/** Spells out the characters that could hide or reorder text, and bounds each text that is not bounded yet. */
function legible(page: RunPage): RunPage {
  return JSON.parse(JSON.stringify(page), (key, part) =>
    typeof part === "string" ? printable(key === "text" ? part : shorten(part, longestText)) : part,
  );
}
