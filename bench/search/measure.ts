import { Scratch } from "../../src/support/scratch.ts";
import { attempt, describe, type Row } from "./attempt.ts";
import { chooseBugs } from "./bugs.ts";
import { isRight } from "./oracle.ts";
import { prepare } from "./prepare.ts";

export interface SearchScore {
  readonly bugs: number;
  readonly verified: number;
  /** Verified, and confirmed by the oracle. */
  readonly right: number;
  readonly needsReview: number;
  readonly rows: Row[];
}

/** Gives `--provider search` a minute for each bug. `only` holds packages or bug ids; empty means all. */
export async function measureSearch(only: readonly string[]): Promise<SearchScore> {
  const rows: Row[] = [];
  for (const bug of chooseBugs(only)) {
    const scratch = new Scratch();
    try {
      const row = await attempt(await prepare(bug), ["--provider", "search"], scratch);
      console.log(describe(row));
      rows.push(row);
    } finally {
      scratch.remove();
    }
  }
  return {
    bugs: rows.length,
    verified: rows.filter(({ verdict }) => verdict === "verified").length,
    right: rows.filter(({ judgement }) => isRight(judgement)).length,
    needsReview: rows.filter(({ verdict }) => verdict === "needs_review").length,
    rows,
  };
}
