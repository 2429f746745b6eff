import { z } from "zod";
import type { FileChange } from "../patch/change.ts";
import { PatchError } from "../patch/patch-error.ts";
import type { Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import type { Workshop } from "../runners/workshop.ts";
import type { Execution } from "../sandbox/sandbox.ts";

export interface Usage {
  readonly input_tokens: number;
  readonly output_tokens: number;
}

/** One call to a model, answered or not. */
export interface ModelRequest {
  readonly requestId: string | null;
  readonly outcome: string;
  readonly usage?: Usage;
}

export interface Ask {
  /** Counts every candidate of the run, from 0. */
  readonly index: number;
  /** The issue, the failures, the duties and the feedback. */
  readonly prompt: string;
  readonly signal: AbortSignal;
  readonly onRequest: (request: ModelRequest) => void;
}

export interface Proposal {
  readonly changes: readonly FileChange[];
  /** What is wrong with it before any test has run. A fault that rejects keeps it from being run at all. */
  readonly faults?: readonly Reason[];
  /** Why each duty is kept, by the duty's name. Absent where the form has no room for reasons. */
  readonly reasons?: Readonly<Record<string, string>>;
  /** The cause of the failure, in the proposer's words. */
  readonly cause?: string;
  readonly requestId?: string | null;
  /** The file that it came from. */
  readonly label?: string;
  /** The command that made it. */
  readonly execution?: Execution;
  /** The model declined the task, so asking again is no use. */
  readonly isRefusal?: true;
  /** The proposer has nothing after this. */
  readonly isLast?: true;
}

export interface Proposer {
  readonly name: string;
  readonly model: string | null;
  /** How many candidates it has, where it replays a fixed set. */
  readonly fixtures?: number;
  /** Its proposals come best first, so a round asks for one: a smaller patch must not beat a better one. */
  readonly isRanked?: true;
  propose(ask: Ask): Promise<Proposal>;
}

export interface ProposerContext {
  readonly referee: Referee;
  readonly workshop: Workshop;
  readonly maxCandidateBytes: number;
  /** Host paths that no proposer may read. */
  readonly concealed: readonly string[];
  /** When the run's wall time is up, on the clock of `performance.now()`. */
  readonly endsAt?: number;
}

/** Checks its options at once, so that a mistake shows before any test runs; the context comes later. */
export type ProposerFactory = (options: ProposerOptions) => Promise<(context: ProposerContext) => Proposer>;

export const proposerOptions = z.object({
  model: z.string().min(1).optional(),
  proposals: z.string().min(1).optional(),
  modelCmd: z.string().min(1).optional(),
  passEnv: z.array(z.string().regex(/^[A-Za-z_]\w*$/, "give a variable's name alone")).default([]),
  passPath: z.array(z.string().min(1)).default([]),
  proposerTimeout: z.number().positive().max(86_400).default(600),
});
export type ProposerOptions = z.output<typeof proposerOptions>;

/** A patch that cannot be read or applied is that candidate's fault, and the run goes on. */
export function proposalFrom(read: () => readonly FileChange[]): Proposal {
  try {
    return { changes: read() };
  } catch (error) {
    if (!(error instanceof PatchError)) throw error;
    return failedProposal({ code: error.code, message: error.message, file: error.file });
  }
}

export function failedProposal(fault: Reason): Proposal {
  return { changes: [], faults: [fault] };
}
