import { isAbsolute, resolve } from "node:path";
import { isWithin } from "../support/places.ts";

/** What may be shown of a run that had sealed tests: to an agent, on a page, or anywhere else. */

export type IsSealed = (path: string | undefined) => boolean;

interface Stated {
  readonly code: string;
  readonly message: string;
  readonly file?: string;
}

/** The parts of `evidence.json` that are looked into. */
export interface Evidence {
  readonly reasons: readonly Stated[];
  readonly sealed: object | null;
  readonly candidates: readonly { reasons: readonly Stated[]; paths: readonly string[]; runs: object }[];
}

/** A field that is added to the evidence is withheld until somebody has thought about it, and listed it here. */
const open = {
  run: [
    ...["schema_version", "run_id", "verdict", "evidence_level", "isolation", "not_proved"],
    ...["policy_evidence", "set_aside", "base"],
  ],
  sealed: ["candidates_tried"],
  // Its steps and its probes would show how far it got with the sealed tests.
  candidate: ["index", "attempt", "label", "proposer", "verdict", "sha256"],
  runs: ["partial", "judged", "whole", "unpatched"],
};

/** Of the run's folder. Each other file tells how far a candidate got. */
export const openFiles: readonly string[] = ["repair.patch", "lockfile.patch"];

export const closedFileMessage = "The patch changes a file that is not open to patches.";

/** Tells whether a path in the project is one of the sealed tests. */
export function sealedPaths({ repo, sealed }: { repo: string; sealed?: string }): IsSealed {
  // For a URL, `sealed` is a place within the project.
  const project = isAbsolute(repo) ? repo : "/project";
  return (path) =>
    sealed !== undefined && path !== undefined && isWithin(resolve(project, path), resolve(project, sealed));
}

/** The referee names no sealed test, but it does name a sealed file that a patch touches. */
export function openReason<Given extends Stated>(
  reason: Given,
  isSealed: IsSealed,
): Given | { code: Given["code"]; message: string } {
  const { code, file } = reason;
  if (code === "internal_error") return { code, message: "patchwarden itself failed; please report this." };
  return isSealed(file) ? { code, message: closedFileMessage } : reason;
}

/** A reader's type has to take every field that is not listed above as optional. */
export function withoutSealed<Read extends Evidence>(evidence: Read, isSealed: IsSealed): Read {
  const reasonsOf = ({ reasons }: Pick<Evidence, "reasons">): Stated[] =>
    reasons.map((reason) => openReason(reason, isSealed));
  const shown: Evidence = {
    ...pick(evidence, open.run),
    reasons: reasonsOf(evidence),
    sealed: evidence.sealed && pick(evidence.sealed, open.sealed),
    candidates: evidence.candidates.map((candidate) => ({
      ...pick(candidate, open.candidate),
      reasons: reasonsOf(candidate),
      paths: candidate.paths.filter((path) => !isSealed(path)),
      runs: pick(candidate.runs, open.runs),
    })),
  };
  return shown as Read;
}

function pick(from: object, names: readonly string[]): object {
  return Object.fromEntries(Object.entries(from).filter(([name]) => names.includes(name)));
}
