import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { costOf, priceOf } from "../../src/search/price.ts";
import { Purse } from "../../src/search/purse.ts";
import { seeded } from "../support/fuzz.ts";

const price = priceOf("m", ["3,15,0.3,3.75"]);
const { signal } = new AbortController();

it("never lets requests in flight pass either cap, reported or not", async () => {
  const request = fc.record({
    inputTokens: fc.nat(9000),
    share: fc.constantFrom(0, 0.5, 1),
    delay: fc.nat(3),
    isReported: fc.boolean(),
  });
  const property = fc.property(fc.array(request), fc.nat(60_000), fc.nat(50), async (requests, maxTokens, cents) => {
    const purse = new Purse({ maxTokens, maxCost: cents / 100 });
    const billed = { tokens: 0, dollars: 0 };
    const make = async ({ inputTokens, share, delay, isReported }) => {
      const hold = await purse.reserve({ inputTokens, replyTokens: 4000, price }, signal);
      if (hold.shortfall) return;
      const output_tokens = Math.floor(share * hold.replyTokens);
      const usage = { input_tokens: inputTokens, cache_write_tokens: inputTokens, output_tokens };
      billed.tokens += inputTokens + output_tokens;
      billed.dollars += costOf(usage, price);
      for (let waited = 0; waited < delay; waited += 1) await tick();
      hold.settle(isReported ? usage : "unknown");
    };
    await Promise.all(requests.map(make));
    expect(billed.tokens).toBeLessThanOrEqual(maxTokens);
    expect(billed.dollars).toBeLessThanOrEqual(cents / 100 + 1e-9);
  });
  await fc.assert(property, seeded(200));
});

it("gives a waiting request what the one before it did not use", async () => {
  const [purse, need] = [new Purse({ maxTokens: 8000 }), { inputTokens: 1000, replyTokens: 4000 }];
  const [first, second] = [purse.reserve(need, signal), purse.reserve(need, signal)];
  (await first).settle({ input_tokens: 300, output_tokens: 100 });
  expect((await second).replyTokens).toBe(4000);
  expect(purse.spend).toMatchObject({ requests: 1, input_tokens: 300, cost_usd: null });
});

it("takes a model's own price before the general one, and makes none up", () => {
  expect(priceOf("m", ["m=1,2", "5,6"])).toEqual({ input: 1, output: 2, cacheRead: 1, cacheWrite: 1 });
  expect(priceOf("m", ["other=1,2"])).toBeUndefined();
});
