import * as fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parseSource, unread } from "../../src/syntax/parse.ts";
import { mutated, seeded } from "../support/fuzz.ts";
import { parsers, tryOn } from "./inventory.ts";

describe.each(parsers)("$name", (parser) => {
  it("is read, and then read or refused however it is damaged", async () => {
    for (const sample of parser.samples) expect(await tryOn(parser, sample)).toBe(true);
    const damaged = mutated(fc.constantFrom(...parser.samples), parser.debris);
    await fc.assert(
      fc.property(damaged, async (text) => void (await tryOn(parser, text))),
      seeded(parser.runs),
    );
  });
});

it("gives up on source that would take hours to parse, and then parses the next", async () => {
  const typesIn = async (text) => (await parseSource("a.js", text)).children.map(({ type }) => type);
  // Both clocks leap, so that the test need not wait out the limit.
  let hours = 0;
  vi.spyOn(performance, "now").mockImplementation(() => 3_600_000 * ++hours);
  vi.spyOn(process, "cpuUsage").mockReturnValue({ user: Infinity, system: 0 });
  onTestFinished(() => vi.restoreAllMocks());
  expect(await typesIn(`for${"/* ".repeat(30_000)}`)).toEqual([unread]);
  vi.restoreAllMocks();
  expect(await typesIn("f();")).toEqual(["expression_statement"]);
});

// Quadratic work would take from many seconds to minutes.
it.each([
  ["Python to edit", `def f(a):\n    if a:\n        ${"a.".repeat(20_000)}b\n`.padEnd(60_002)],
  ["Rust's inline tests", "/// a\nfn a() {}\n".repeat(8000)],
  ["a policy", JSON.stringify({ protected_paths: ["@(".repeat(500_000)] })],
])("gets through a long input as %s", async (name, text) => {
  const isAccepted = await tryOn(
    parsers.find((parser) => parser.name === name),
    text,
  );
  expect(isAccepted).toBe(name !== "a policy");
});
