import { EventEmitter, once } from "node:events";
import { z } from "zod";
import type { Usage } from "../proposers/wire/model.ts";
import { costOf, dearestRates, type Price } from "./price.ts";

export const spendSchema = z.object({
  requests: z.int(),
  input_tokens: z.number(),
  cache_read_tokens: z.number(),
  output_tokens: z.number(),
  /** The most that the requests which reported no usage can have used. */
  unreported_tokens: z.number(),
  /** Of the reported tokens. `null` unless every model's price was given. */
  cost_usd: z.number().nullable(),
  max_tokens: z.int().nullable(),
  max_cost_usd: z.number().nullable(),
});
export type Spend = z.output<typeof spendSchema>;

export interface Caps {
  readonly maxTokens?: number;
  readonly maxCost?: number;
}

/** The most that a request can use. */
export interface Need {
  readonly inputTokens: number;
  readonly replyTokens: number;
  readonly price: Price | undefined;
}

export interface Hold {
  /** Fewer than were asked for, where that is all that is left. */
  readonly replyTokens: number;
  /** Gives back what was not used, and answers with the cost, if that is known. */
  settle(used: Usage | "nothing" | "unknown"): number | undefined;
}

/** A reply with less room than this would only be cut off. */
const leastReplyTokens = 1000;

/** What a run may spend on models. A request's worst case is set aside before it is made, so none can overshoot. */
export class Purse {
  /** Why a request could not be made, once one could not. */
  shortfall: string | undefined;
  readonly #caps: Caps;
  readonly #settlements = new EventEmitter().setMaxListeners(0);
  readonly #reported = { requests: 0, input_tokens: 0, cache_read_tokens: 0, output_tokens: 0, unreported_tokens: 0 };
  readonly #left: { tokens: number; dollars: number };
  #cost: number | null = 0;
  #inFlight = 0;

  constructor(caps: Caps) {
    this.#caps = caps;
    this.#left = { tokens: caps.maxTokens ?? Infinity, dollars: caps.maxCost ?? Infinity };
  }

  /** `null` where no model was asked. */
  get spend(): Spend | null {
    if (this.#reported.requests === 0) return null;
    const { maxTokens = null, maxCost = null } = this.#caps;
    return { ...this.#reported, cost_usd: this.#cost, max_tokens: maxTokens, max_cost_usd: maxCost };
  }

  /** How many input tokens the rest would buy. */
  inputTokensLeft(price: Price | undefined): number {
    return Math.min(this.#left.tokens, tokensFor(this.#left.dollars, ratesOf(price).input));
  }

  /** Waits for the requests in flight where they may leave enough. */
  async reserve(need: Need, signal: AbortSignal): Promise<Hold | { shortfall: string }> {
    const rates = ratesOf(need.price);
    for (;;) {
      signal.throwIfAborted();
      const byTokens = this.#left.tokens - need.inputTokens;
      const byCost = tokensFor(this.#left.dollars - need.inputTokens * rates.input, rates.output);
      const replyTokens = Math.min(need.replyTokens, byTokens, byCost);
      if (replyTokens === need.replyTokens) return this.#hold(need);
      if (this.#inFlight > 0) await once(this.#settlements, "settled", { signal });
      else if (replyTokens >= leastReplyTokens) return this.#hold({ ...need, replyTokens });
      else {
        this.shortfall = `${byTokens <= byCost ? "--max-tokens" : "--max-cost"} leaves too little for a request`;
        return { shortfall: this.shortfall };
      }
    }
  }

  #hold({ inputTokens, replyTokens, price }: Need): Hold {
    const rates = ratesOf(price);
    const held = { tokens: inputTokens + replyTokens, dollars: inputTokens * rates.input + replyTokens * rates.output };
    this.#left.tokens -= held.tokens;
    this.#left.dollars -= held.dollars;
    this.#inFlight += 1;
    const settle: Hold["settle"] = (used) => {
      const usage = typeof used === "object" ? used : { input_tokens: 0, output_tokens: 0 };
      const cost = price && costOf(usage, price);
      this.#count(usage, cost);
      if (used === "unknown") this.#reported.unreported_tokens += held.tokens;
      else {
        this.#left.tokens += held.tokens - usage.input_tokens - usage.output_tokens;
        this.#left.dollars += held.dollars - (cost ?? 0);
      }
      this.#inFlight -= 1;
      this.#settlements.emit("settled");
      return used === "unknown" ? undefined : cost;
    };
    return { replyTokens, settle };
  }

  #count(usage: Usage, cost: number | undefined): void {
    this.#reported.requests += 1;
    this.#reported.input_tokens += usage.input_tokens;
    this.#reported.cache_read_tokens += usage.cache_read_tokens ?? 0;
    this.#reported.output_tokens += usage.output_tokens;
    this.#cost = this.#cost === null || cost === undefined ? null : this.#cost + cost;
  }
}

function ratesOf(price: Price | undefined): { input: number; output: number } {
  return price ? dearestRates(price) : { input: 0, output: 0 };
}

function tokensFor(dollars: number, rate: number): number {
  if (dollars < 0) return 0;
  return rate === 0 ? Infinity : Math.floor(dollars / rate);
}
