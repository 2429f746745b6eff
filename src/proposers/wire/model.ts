import type { z } from "zod";

export interface Usage {
  /** The cached and the newly cached among them. */
  readonly input_tokens: number;
  /** Reasoning included. */
  readonly output_tokens: number;
  readonly cache_read_tokens?: number;
  readonly cache_write_tokens?: number;
}

/** One call to a model, answered or not. */
export interface ModelRequest {
  readonly requestId: string | null;
  readonly outcome: string;
  readonly usage?: Usage;
  /** In US dollars, where the user gave a price. */
  readonly cost?: number;
  readonly provider?: string;
  readonly model?: string;
}

export interface Question {
  readonly instructions: string;
  /** What many questions have in common. It goes first, so that the provider can cache it. */
  readonly shared: string;
  readonly own: string;
  /** The reply's form. Not every server keeps to it. */
  readonly schema: z.ZodType;
  /** The likeliest answer has been asked for already, so this one should differ. */
  readonly isRedraw?: boolean;
}

export type Answer =
  | { readonly ending: "complete"; readonly text: string }
  /** `unaffordable` was never sent. */
  | { readonly ending: "truncated" | "refused" | "failed" | "unaffordable"; readonly problem: string };

export type Reply = Answer & Pick<ModelRequest, "requestId" | "usage" | "cost">;

export interface Call {
  readonly signal: AbortSignal;
  /** Hears of every request, retries included. */
  readonly onRequest: (request: ModelRequest) => void;
}

export interface Model {
  /** Throws on cancellation, and a `SetupError` where no request could succeed, as with a bad key. */
  ask(question: Question, call: Call): Promise<Reply>;
}
