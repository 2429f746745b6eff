import { Scratch } from "../../src/support/scratch.ts";
import type { Row as Line } from "../measure.ts";
import { attempt, describe, type Row } from "./attempt.ts";
import { type Bug, bugs } from "./bugs.ts";
import type { ChosenModel } from "./model.ts";
import { isRight } from "./oracle.ts";
import { prepare } from "./prepare.ts";

/** Gives `--provider search` a minute for each bug. */
export async function measureSearch(): Promise<Line[]> {
  const [rows = []] = await attemptAll(bugs, [["--provider", "search", "--max-wall-seconds", "60"]]);
  const { right, verified, forReview } = scoreOf(rows);
  const measured = `${Math.round((100 * right) / rows.length)}% fixed correctly; ${right} of ${verified} verified fixes right`;
  const basis = `${rows.length} bugs; ${forReview} more sent to review`;
  return [{ work: "`search`, real one-line bugs, 60 s each", target: "40%; four in five", measured, basis }];
}

const tokenCap = ["--max-tokens", "20000"];
const arms = {
  "one try": ["--samples", "1", "--max-attempts", "1", ...tokenCap],
  "full search": ["--samples", "2", "--max-attempts", "2", ...tokenCap],
};

/** Every ninth bug, once with one try and once with the whole search, under the same cap. */
export async function measureModel({ name, flags }: ChosenModel): Promise<Line[]> {
  const chosen = bugs.filter((_, at) => at % 9 === 4);
  const byArm = await attemptAll(
    chosen,
    Object.values(arms).map((arm) => [...flags, ...arm]),
  );
  return Object.keys(arms).map((arm, at) => {
    const { right, verified, tokens } = scoreOf(byArm[at] ?? []);
    const measured = `${right} solved; ${verified - right} wrongly verified`;
    return { work: `${name}, ${arm}`, target: "none", measured, basis: `${chosen.length} bugs; ${tokens} tokens` };
  });
}

/** A bug's runs follow one another, so that a local server reads its context once. */
async function attemptAll(chosen: readonly Bug[], ways: readonly (readonly string[])[]): Promise<Row[][]> {
  const rows: Row[][] = ways.map(() => []);
  for (const bug of chosen) {
    for (const [at, flags] of ways.entries()) {
      const scratch = new Scratch();
      const row = await attempt(await prepare(bug), flags, scratch).finally(() => scratch.remove());
      console.log(describe(row));
      rows[at]?.push(row);
    }
  }
  return rows;
}

function scoreOf(rows: readonly Row[]): Record<"verified" | "right" | "forReview" | "tokens", number> {
  return {
    verified: rows.filter(({ verdict }) => verdict === "verified").length,
    right: rows.filter(({ judgement }) => isRight(judgement)).length,
    forReview: rows.filter(({ verdict }) => verdict === "needs_review").length,
    tokens: rows.reduce((sum, { tokens }) => sum + tokens, 0),
  };
}
