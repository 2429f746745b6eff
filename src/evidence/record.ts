import type { InstallRecord } from "../environment/install/record.ts";
import type { Proposer } from "../proposers/proposer.ts";
import type { Reason, Verdict } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import type { Budget } from "../search/budget.ts";
import type { Candidate } from "../search/candidate.ts";
import type { ReproductionTest } from "../search/reproduction.ts";
import type { Ranking } from "../search/selection.ts";
import type { Target } from "../target/target.ts";
import type { Claims } from "./claims/reports.ts";
import type { SnippetFindings } from "./snippet.ts";

export const selections = ["REVIEW_RECOMMENDATION", "NO_SELECTION", "TARGET_CHANGED"] as const;
export const operations = ["verify", "repair", "check", "snippet"] as const;

/** The options that decide a verdict, with absolute paths: enough to judge the same patch again. */
interface Replay {
  readonly repo: string;
  readonly mustPass: readonly string[];
  readonly allowPath: readonly string[];
  readonly install?: boolean;
  readonly allowDependency?: readonly string[];
  readonly sealed?: string;
  readonly publicTest?: string;
  readonly testCmd?: string;
  readonly junit?: string;
  readonly artifact?: string;
  readonly runner?: string;
  readonly python?: string;
  readonly issue?: string;
}

/** What the steps of a run found. One that stopped early leaves the later parts out. */
export interface Findings {
  readonly candidates: readonly Candidate[];
  readonly notes: readonly string[];
  readonly limits: Readonly<Record<string, number | null>>;
  readonly issueId: string | undefined;
  readonly replay: Replay;
  /** The commit that the base is, if it is exactly one. */
  readonly baseCommit?: string;
  readonly policyDigest?: string | null;
  readonly isolation?: Isolation;
  /** What was installed for the base. */
  readonly installations?: readonly InstallRecord[];
  readonly referee?: Referee;
  readonly proposer?: Proposer;
  readonly budget?: Budget;
  readonly modelTest?: ReproductionTest;
  readonly ranking?: Ranking;
  readonly snippet?: SnippetFindings;
  readonly claims?: Claims;
}

/** The findings, and how the run ended. */
export interface RunRecord extends Findings {
  readonly id: string;
  readonly operation: (typeof operations)[number];
  readonly startedAt: Date;
  readonly verdict: Verdict;
  readonly reasons: readonly Reason[];
  readonly selection: (typeof selections)[number];
  readonly selected: Candidate | undefined;
  readonly applied: boolean;
  readonly cleanupVerified: boolean;
  readonly target?: Target;
  readonly digestAfter?: string;
}

/** The candidate that a reader most wants to see: the winner, or the only one, or one that a person could accept. */
export function candidateInFocus({ selected, candidates }: RunRecord): Candidate | undefined {
  if (selected || candidates.length === 1) return selected ?? candidates[0];
  return candidates.find(({ ruling }) => ruling.verdict === "needs_review");
}
