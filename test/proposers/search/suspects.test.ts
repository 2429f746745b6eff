import { describe, expect, it } from "vitest";
import { cluesFrom } from "../../../src/proposers/search/knowledge/clues.ts";
import { rankLines } from "../../../src/proposers/search/suspects.ts";
import type { TestCoverage } from "../../../src/referee/coverage.ts";
import { wholeFile } from "../../../src/runners/runner.ts";
import { fileOf } from "./edits.ts";

const file = await fileOf(
  "a.py",
  `RATE = 3
OTHER = 4
def cost(n):
    if n > 9:
        return sum([
            n * RATE,
        ])
    return n
`,
);

function test(outcome: "passed" | "failed", lines: number[], frames: number[] = []): TestCoverage {
  return {
    test: { ...wholeFile("t", "t.py", "test"), outcome, message: "", durationMs: 1 },
    lines: new Map([["a.py", new Set(lines)]]),
    frames: frames.map((line) => ({ file: "a.py", line })),
  };
}

function ranked(...tests: TestCoverage[]): number[] {
  const atLoad = new Map([["a.py", new Set([1, 2, 3])]]);
  return rankLines([file], { tests, atLoad }, cluesFrom([], [])).map(({ line }) => line);
}

describe("suspicious lines", () => {
  it("are first the whole statement that only a failure runs, and never what no failure runs", () => {
    const lines = ranked(test("failed", [4, 5]), test("passed", [4, 8]));
    expect(lines.slice(0, 2)).toEqual([5, 6]);
    expect(lines).not.toContain(8);
  });

  it("include a constant that they use, far above one that they do not", () => {
    const lines = ranked(test("failed", [4, 6]), ...Array.from({ length: 9 }, () => test("passed", [4, 8])));
    expect(lines.indexOf(1)).toBeLessThan(lines.indexOf(4));
    expect(lines.at(-1)).toBe(2);
  });

  it("begin with where the failure was raised", () => {
    expect(ranked(test("failed", [4, 8], [8]))[0]).toBe(8);
  });
});
