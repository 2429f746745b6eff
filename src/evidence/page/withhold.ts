import { isAbsolute, resolve } from "node:path";
import { isWithin } from "../../support/places.ts";
import { openReason } from "../open-reason.ts";
import type { StoredCandidate, StoredEvidence, StoredReceipt } from "./stored.ts";

/** Whether a path in the project is one of the sealed tests. */
export function sealedPaths({ replay: { repo, sealed } }: StoredReceipt): (path: string | undefined) => boolean {
  // For a URL, the receipt has the sealed tests' place within the project.
  const project = isAbsolute(repo) ? repo : "/project";
  return (path) =>
    sealed !== undefined && path !== undefined && isWithin(resolve(project, path), resolve(project, sealed));
}

/** It lists what may be shown, so that a field added later is withheld until somebody has thought about it. */
export function withoutSealed(evidence: StoredEvidence, receipt: StoredReceipt): StoredEvidence {
  const isSealed = sealedPaths(receipt);
  const openCandidate = (candidate: StoredCandidate): StoredCandidate => {
    const { index, attempt, label, proposer, verdict, sha256, paths } = candidate;
    const { partial, judged, whole, unpatched } = candidate.runs;
    const reasons = candidate.reasons.map((reason) => openReason(reason, isSealed));
    const runs = { partial, judged, whole, unpatched };
    // The steps would show how far it got with the sealed tests.
    return { index, attempt, label, proposer, verdict, sha256, paths, reasons, runs, steps: null };
  };
  const { schema_version, evidence_level, isolation, not_proved, set_aside, base, sealed } = evidence;
  return {
    ...{ schema_version, evidence_level, isolation, not_proved, set_aside, base },
    reasons: evidence.reasons.map((reason) => openReason(reason, isSealed)),
    sealed: sealed && { candidates_tried: sealed.candidates_tried },
    candidates: evidence.candidates.map(openCandidate),
  };
}
