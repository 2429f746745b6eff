import { existsSync } from "node:fs";
import { join } from "node:path";
import { limits } from "../../runners/snippet/limits.ts";
import { unique } from "../../support/collections.ts";
import { readInput } from "../../support/json.ts";
import { printable, shorten } from "../../support/text.ts";
import { levelMeanings } from "../level.ts";
import { outcomeOf } from "../outcome.ts";
import { describeSpend } from "../spend.ts";
import { readDiff } from "./diff.ts";
import { factsOf } from "./facts.ts";
import { logsOf } from "./logs.ts";
import { matrixOf } from "./matrix.ts";
import { readProse } from "./prose.ts";
import type { Diff, PageCandidate, RunPage } from "./schema.ts";
import { readStored, type StoredCandidate, type StoredEvidence } from "./stored.ts";
import { sealedPaths, withoutSealed } from "./withhold.ts";

export { type RunPage, runPageSchema } from "./schema.ts";

const mostCandidates = 24;
const mostItems = 50;
const mostLines = { inFocus: 2000, other: 150 };
const longestText = 2000;
const withheldDiff: Diff = { files: [], omission: "The patch changes a file that is not open to patches." };

/** Reads a finished run's folder, of this version or of 0.1.0. It checks no signature. */
export function runPageOf(folder: string, { withholdSealed }: { withholdSealed: boolean }): RunPage {
  const { receipt, evidence: whole } = readStored(folder);
  const withholds = withholdSealed && (whole.sealed !== null || receipt.replay.sealed !== undefined);
  const evidence = withholds ? withoutSealed(whole, receipt) : whole;
  const { reasons, evidence_level: level, demo, metric, sealed } = evidence;
  const focus = focusOf(evidence.candidates, receipt.selected_index);
  const byInterest = mostTelling(evidence.candidates, focus);
  const shown = byInterest.toSorted((a, b) => a.index - b.index);
  const diffOf = (candidate: StoredCandidate): Diff =>
    withholds && candidate.paths.some(sealedPaths(receipt))
      ? withheldDiff
      : readDiff(folder, candidate, candidate === focus ? mostLines.inFocus : mostLines.other);
  const { cause, notes } = readProse(folder);
  const details = [demo, metric].flatMap((claim) => claim?.detail ?? []);
  return legible({
    schema_version: "patchwarden-page/v1",
    run_id: receipt.run_id,
    operation: receipt.operation,
    verdict: receipt.verdict,
    outcome: outcomeOf({ ...receipt, reasons }),
    cause,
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
    notes: notes.slice(0, mostItems),
    not_proved: evidence.not_proved.slice(0, mostItems),
    facts: factsOf(receipt, evidence),
    ...logsOf(evidence, byInterest),
  });
}

/** A script is at most 64 KiB. A notebook is JSON, and is better opened than read. */
function readProgram(folder: string): RunPage["program"] {
  const name = ["fixed.py", "suggested.py"].find((one) => existsSync(join(folder, one)));
  return name
    ? { name, text: shorten(readInput(join(folder, name), "the program").toString(), limits.sourceBytes) }
    : null;
}

function focusOf(candidates: readonly StoredCandidate[], selected: number | null): StoredCandidate | undefined {
  if (candidates.length === 1) return candidates[0];
  return candidates.find(({ index, verdict }) => (selected === null ? verdict === "needs_review" : index === selected));
}

/** A search may have tried ten thousand. */
function mostTelling(candidates: readonly StoredCandidate[], focus: StoredCandidate | undefined): StoredCandidate[] {
  const unrefused = candidates.filter(({ verdict }) => verdict !== "rejected");
  return unique([...(focus ? [focus] : []), ...unrefused, ...candidates]).slice(0, mostCandidates);
}

function candidateOf(candidate: StoredCandidate, { ranking }: StoredEvidence, diff: Diff): PageCandidate {
  const { index, verdict, sha256, steps } = candidate;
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
