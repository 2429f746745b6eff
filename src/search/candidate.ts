import { formatPatch } from "../patch/format.ts";
import { sizeOf } from "../patch/hunks.ts";
import type { Proposal } from "../proposers/proposer.ts";
import type { Ruling } from "../referee/ruling.ts";
import { sha256 } from "../support/digest.ts";

/** A proposal with its place in the run. */
export interface Entry extends Proposal {
  readonly index: number;
  /** The round, from 1. */
  readonly attempt: number;
  /** For `git apply` at the repository's top. */
  readonly patch: Buffer;
  readonly sha256: string;
  readonly size: ReturnType<typeof sizeOf>;
}

export interface Candidate extends Entry {
  readonly ruling: Ruling;
}

export function enter(proposal: Proposal, index: number, attempt: number, prefix: string): Entry {
  const patch = formatPatch(proposal.changes, { prefix });
  return { ...proposal, index, attempt, patch, sha256: sha256(patch), size: sizeOf(proposal.changes) };
}

/** The smallest verified change, or none. Ties go to the lowest index. */
export function select(candidates: readonly Candidate[]): Candidate | undefined {
  const verified = candidates.filter(({ ruling }) => ruling.verdict === "verified");
  return verified.sort((a, b) => a.size.bytes - b.size.bytes || a.index - b.index)[0];
}
