import type { Spend } from "../search/purse.ts";
import { count } from "../support/text.ts";

/** The spend in a sentence or two, for the terminal and the report alike. */
export function describeSpend(spend: Spend): string {
  const { requests, input_tokens, cache_read_tokens, output_tokens, unreported_tokens, cost_usd } = spend;
  const cached = cache_read_tokens > 0 ? ` (${cache_read_tokens} cached)` : "";
  const cost = cost_usd === null ? "cost unknown without --price" : `${cost_usd.toFixed(4)} USD`;
  const unreported =
    unreported_tokens > 0 ? ` Requests that reported no usage may have used up to ${unreported_tokens} more.` : "";
  return `${count(requests, "request")}, ${input_tokens} tokens in${cached} and ${output_tokens} out; ${cost}.${unreported}`;
}
