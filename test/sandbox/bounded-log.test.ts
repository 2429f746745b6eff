import * as fc from "fast-check";
import { expect, it } from "vitest";
import { BoundedLog } from "../../src/sandbox/bounded-log.ts";

const kept = 16 * 1024;

it("keeps the same start and end however the stream is cut into chunks", async () => {
  const property = fc.property(fc.array(fc.integer({ min: 0, max: 20_000 }), { maxLength: 6 }), (sizes) => {
    const chunks = sizes.map((size, index) => String(index).repeat(size));
    const log = new BoundedLog();
    for (const chunk of chunks) log.add(Buffer.from(chunk));
    const all = chunks.join("");
    const cut = all.length - 2 * kept;
    expect(`${log}`).toBe(cut > 0 ? `${all.slice(0, kept)}\n[... ${cut} bytes cut ...]\n${all.slice(-kept)}` : all);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
