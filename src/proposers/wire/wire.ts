import type { ProposerOptions } from "../proposer.ts";
import type { Secrets } from "../redact.ts";
import type { Answer, Question, Usage } from "./model.ts";

export interface Reading {
  readonly answer: Answer;
  /** The protocol's own word for how the reply ended. */
  readonly outcome: string;
  readonly usage: Usage | undefined;
}

/** One protocol, spoken to one server. Retries, time and money are `connect`'s business. */
export interface Wire {
  readonly provider: string;
  readonly protocol: string;
  readonly model: string;
  readonly url: string;
  readonly secrets: Secrets;
  /** What the user should check when the server does not know them. */
  readonly keyHint: string;
  readonly defaultTokens: { readonly context: number; readonly reply: number };
  /** The server is the user's own choice, and may run a model of any size. */
  readonly isLocal?: true;
  send(question: Question, replyTokens: number, signal: AbortSignal): Promise<Sent>;
  /** `undefined` for a body of another kind: the SDKs check nothing, and a gateway may answer with a page of its own. */
  read(body: unknown): Reading | undefined;
}

export interface Sent {
  readonly data: unknown;
  readonly request_id?: string | null;
}

export type WireFactory = (options: ProposerOptions) => Wire;

export const hostedTokens: Wire["defaultTokens"] = { context: 48_000, reply: 32_000 };

export function truncated(outcome: string): Answer {
  return { ending: "truncated", problem: `The model's reply was truncated (${outcome}; see --reply-tokens)` };
}

export function refused(why?: string | null): Answer {
  return { ending: "refused", problem: `The model refused${why ? ` (${why})` : ""}` };
}

export function unusable(why: string): Answer {
  return { ending: "failed", problem: `The model's reply was unusable (${why})` };
}

export function complete(text: string): Answer {
  return text.trim() === "" ? unusable("it is empty") : { ending: "complete", text };
}
