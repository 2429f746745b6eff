import { z } from "zod";
import type { Usage } from "../proposers/wire/model.ts";

/** US dollars for a million tokens. None is built in: prices change, and differ by account. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
}

export const priceOption = z
  .string()
  .regex(/^(.+=)?\d*\.?\d+(,\d*\.?\d+){1,3}$/, "give [MODEL=]INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] in dollars");

/** The price that names this model, else the one that names none. */
export function priceOf(model: string, given: readonly string[]): Price | undefined {
  const text = given.findLast((one) => one.startsWith(`${model}=`)) ?? given.findLast((one) => !one.includes("="));
  if (!text) return undefined;
  const [input = 0, output = 0, cacheRead = input, cacheWrite = input] = text.replace(/.*=/, "").split(",").map(Number);
  return { input, output, cacheRead, cacheWrite };
}

export function costOf(usage: Usage, price: Price): number {
  const { input_tokens, output_tokens, cache_read_tokens: read = 0, cache_write_tokens: written = 0 } = usage;
  const fresh = Math.max(0, input_tokens - read - written);
  return (
    (fresh * price.input + read * price.cacheRead + written * price.cacheWrite + output_tokens * price.output) / 1e6
  );
}

/** In dollars for one token. Which rate an input token gets is known only afterwards. */
export function dearestRates({ input, output, cacheRead, cacheWrite }: Price): { input: number; output: number } {
  return { input: Math.max(input, cacheRead, cacheWrite) / 1e6, output: output / 1e6 };
}
