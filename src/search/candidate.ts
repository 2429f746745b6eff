import { applyPatch } from "../patch/apply.ts";
import type { FileChange } from "../patch/change.ts";
import { formatPatch } from "../patch/format.ts";
import { sizeOf } from "../patch/hunks.ts";
import type { Proposal } from "../proposers/proposer.ts";
import type { Brief } from "../referee/brief.ts";
import type { KeptRun, Ruling } from "../referee/ruling.ts";
import { sha256 } from "../support/digest.ts";
import { shorten } from "../support/text.ts";
import { likenessOf } from "./likeness.ts";

/** A proposal with its place in the run. */
export interface Entry extends Proposal {
  readonly index: number;
  /** The round, from 1. */
  readonly attempt: number;
  /** For `git apply` at the repository's top. */
  readonly patch: Buffer;
  readonly paths: readonly string[];
  readonly sha256: string;
  readonly likeness: string;
  readonly size: ReturnType<typeof sizeOf>;
}

export interface Candidate extends Entry {
  readonly ruling: Ruling;
  /** Set where `changes` is dropped, and the runs keep only their first failures. */
  readonly isAbridged?: true;
}

export function enter(proposal: Proposal, index: number, attempt: number, prefix: string): Entry {
  const patch = formatPatch(proposal.changes, { prefix });
  const paths = proposal.changes.map(({ path }) => path);
  return {
    ...proposal,
    index,
    attempt,
    patch,
    paths,
    likeness: likenessOf(proposal.changes),
    sha256: sha256(patch),
    size: sizeOf(proposal.changes),
  };
}

export const mostInFull = 20;
const mostFailuresKept = 5;

/** What is kept of a candidate to the end of the run. There may be ten thousand, and each holds whole files. */
export function abridged(candidate: Candidate): Candidate {
  const { index, ruling, patch } = candidate;
  if (index < mostInFull || (ruling.verdict !== "rejected" && !ruling.runs.partial)) return candidate;
  const runs = Object.entries(ruling.runs).flatMap(([name, run]) => (run ? [[name, abridgedRun(run)]] : []));
  // Copied, since a slice of a string or a buffer keeps the whole of it alive.
  const kept: Ruling = JSON.parse(JSON.stringify({ ...ruling, runs: Object.fromEntries(runs) }));
  return {
    ...candidate,
    changes: [],
    patch: Buffer.from(new Uint8Array(patch).buffer),
    ruling: kept,
    isAbridged: true,
  };
}

export function changesOf({ changes, patch, isAbridged }: Candidate, { base, target }: Brief): readonly FileChange[] {
  return isAbridged ? applyPatch(patch, base, { prefix: target.repository.prefix }) : changes;
}

function abridgedRun({ results, executions, canaries }: KeptRun): KeptRun {
  const failures = results.filter(({ outcome }) => outcome === "failed").slice(0, mostFailuresKept);
  return {
    results: failures.map((result) => ({ ...result, message: shorten(result.message, 300) })),
    executions: executions.slice(0, mostFailuresKept).map((one) => ({ ...one, log: shorten(one.log, 200) })),
    canaries,
  };
}

/** The smallest verified change, or none. Ties go to the lowest index. */
export function select(candidates: readonly Candidate[]): Candidate | undefined {
  const verified = candidates.filter(({ ruling }) => ruling.verdict === "verified");
  return verified.sort((a, b) => a.size.bytes - b.size.bytes || a.index - b.index)[0];
}
