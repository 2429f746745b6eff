import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { RunResult } from "../../src/index.ts";
import type { Scratch } from "../../src/support/scratch.ts";
import { cli, timed } from "../measure.ts";
import { idOf } from "./bugs.ts";
import { type Judgement, judge } from "./oracle.ts";
import { copyBroken, copyForSearch, type Prepared } from "./prepare.ts";

export interface Row {
  readonly bug: string;
  readonly verdict: RunResult["verdict"];
  readonly reasons: readonly string[];
  /** Of the selected patch, if there is one. */
  readonly judgement: Judgement | undefined;
  /** Lines of the project's own code: for the terminal, never for a file in this repository. */
  readonly changedLines: readonly string[];
  readonly seconds: number;
  readonly tokens: number;
}

/** Runs `repair` on one bug with the proposer that the flags name, and asks the oracle about what it selects. */
export async function attempt(prepared: Prepared, flags: readonly string[], scratch: Scratch): Promise<Row> {
  const project = copyForSearch(prepared, scratch.folder());
  const python = prepared.python ? ["--python", prepared.python] : [];
  const { value: result, seconds } = await timed(() => cli(["repair", project, ...flags, ...python]));
  // A mistake in the command must not pass for a search that found nothing.
  const misuse = result.reasons.find(({ code }) => code === "usage_error");
  if (misuse) throw new Error(misuse.message);
  const hasOffer = result.verdict === "verified" || result.verdict === "needs_review";
  return {
    bug: idOf(prepared.bug),
    verdict: result.verdict,
    reasons: [...new Set(result.reasons.map(({ code }) => code))],
    judgement: await judgeSelected(prepared, result, scratch),
    changedLines: hasOffer ? changedLinesOf(result.diff ?? "") : [],
    seconds,
    tokens: (result.spend?.input_tokens ?? 0) + (result.spend?.output_tokens ?? 0),
  };
}

export function describe({ bug, verdict, reasons, judgement, changedLines, seconds }: Row): string {
  const outcome = `${verdict} (${judgement ?? reasons.join(", ")})`;
  return [bug.padEnd(30), `${seconds.toFixed(1).padStart(5)} s`, outcome, ...changedLines].join("  ");
}

async function judgeSelected(prepared: Prepared, result: RunResult, scratch: Scratch): Promise<Judgement | undefined> {
  const selected = result.candidates.find(({ index }) => index === result.selected_index);
  if (result.verdict !== "verified" || !selected) return undefined;
  const cwd = copyBroken(prepared, scratch.folder());
  execFileSync("git", ["apply", join(result.out, "repair.patch")], { cwd, stdio: "pipe" });
  return judge(prepared, cwd, selected.paths);
}

function changedLinesOf(diff: string): string[] {
  const lines = diff.split("\n").filter((line) => /^(?!--- |\+\+\+ )[-+]/.test(line));
  return lines.map((line) => `[${line[0]} ${line.slice(1).trim()}]`);
}
