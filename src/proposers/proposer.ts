import { z } from "zod";
import type { FileChange } from "../patch/change.ts";
import { PatchError } from "../patch/patch-error.ts";
import type { Reason } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import type { Workshop } from "../runners/workshop.ts";
import type { Execution } from "../sandbox/sandbox.ts";
import { priceOption } from "../search/price.ts";
import type { Purse } from "../search/purse.ts";
import type { Adviser } from "./adviser.ts";
import type { Call } from "./wire/model.ts";

export interface Ask extends Call {
  /** Counts every candidate of the run, from 0. */
  readonly index: number;
  /** The issue, the failures, the duties and the feedback. */
  readonly prompt: string;
  /** Its place in the round, from 0. */
  readonly seat: number;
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
  /** Why the proposer offers no patch, and a person should look. */
  readonly objection?: Reason;
  /** Who made it, in a race. */
  readonly proposer?: string;
  /** A model or an agent preset wrote it, so hunks that it does not need may go. A user's own patch stays as it is. */
  readonly mayBeTrimmed?: true;
  /** The candidate that it is a part of. */
  readonly trimmedFrom?: number;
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
  /** Each proposal is a paid draw, so two that agree on a verified fix make further ones a waste. */
  readonly isSampled?: true;
  /** Who gets to see the project's source, if it leaves the machine. */
  readonly destination?: string;
  /** About how long a prompt it has room for. */
  readonly promptBytes?: number;
  /** Set where it is a model that patchwarden itself asks. */
  readonly adviser?: Adviser;
  /** For a race: lines up a round with so many samples from each, and says how many candidates that makes. */
  openRound?(samples: number): number;
  propose(ask: Ask): Promise<Proposal>;
}

export interface ProposerContext {
  readonly referee: Referee;
  readonly workshop: Workshop;
  readonly purse: Purse;
  readonly maxCandidateBytes: number;
  /** Host paths that no proposer may read. */
  readonly concealed: readonly string[];
  /** When the run's wall time is up, on the clock of `performance.now()`. */
  readonly endsAt?: number;
}

/** Checks its options at once, so that a mistake shows before any test runs; the context comes later. */
export type ProposerFactory = (options: ProposerOptions) => Promise<(context: ProposerContext) => Proposer>;

const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "give a variable's name alone");
const serverUrl = z
  .url({ protocol: /^https?$/, error: "give a URL such as http://localhost:8080/v1" })
  .refine((url) => !/^[^/]*\/\/[^/]*@/.test(url), "leave the credentials out of it, and use --api-key-env");

export const proposerOptions = z.object({
  model: z.string().min(1).optional(),
  baseUrl: serverUrl.optional(),
  apiKeyEnv: variableName.optional(),
  contextTokens: z.int().min(500).optional(),
  replyTokens: z.int().min(16).optional(),
  price: z.array(priceOption).default([]),
  maxTokens: z.int().min(1).optional(),
  maxCost: z.number().positive().optional(),
  proposals: z.string().min(1).optional(),
  modelCmd: z.string().min(1).optional(),
  passEnv: z.array(variableName).default([]),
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
