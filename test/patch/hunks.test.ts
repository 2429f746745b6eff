import * as fc from "fast-check";
import { expect, it } from "vitest";
import { addedLines, hunksOf, sizeOf, withoutHunk } from "../../src/patch/hunks.ts";
import { seeded } from "../support/fuzz.ts";
import { statePair } from "./arbitraries.ts";
import { changesBetween, executable, file, numbered } from "./fixtures.ts";

const change = { path: "f", before: file("a\nb\nc\nd\n"), after: file("new\na\nB\nc\n") };

it("numbers hunks from 1, an empty side by the line after it", () => {
  expect(hunksOf(change)).toEqual([
    { oldStart: 1, oldLines: 0, newStart: 1, newLines: 1 },
    { oldStart: 2, oldLines: 1, newStart: 3, newLines: 1 },
    { oldStart: 4, oldLines: 1, newStart: 5, newLines: 0 },
  ]);
  expect(hunksOf(change)).toBe(hunksOf(change));
  expect(addedLines(change)).toEqual(new Set([1, 3]));
});

it("undoes one hunk and keeps the others", () => {
  const results = hunksOf(change).map((hunk) => withoutHunk(change, hunk).after.content.toString());
  expect(results).toEqual(["a\nB\nc\n", "new\na\nb\nc\n", "new\na\nB\nc\nd\n"]);
});

it("comes back to the original when every hunk is undone, last first", async () => {
  const property = fc.property(statePair, ([before, after]) => {
    const whole = { path: "f", before: before ?? undefined, after: after ?? undefined };
    fc.pre(hunksOf(whole).length > 0);
    expect(hunksOf(whole).reduceRight(withoutHunk, whole).after?.content).toEqual(before?.content);
  });
  await fc.assert(property, seeded(300));
});

it("does not take a long new block for a rewrite", () => {
  const grown = { path: "f", before: file("a\nb\n"), after: file(`top\na\nb\n${numbered(5000)}`) };
  expect(hunksOf(grown).map(({ oldLines }) => oldLines)).toEqual([0, 0]);
});

it("measures text by its changed lines, and binaries by their bytes", () => {
  const binaries = changesBetween({ a: "\0ab", b: "\0" }, { a: "\0abc", b: executable("\0") });
  expect(binaries.flatMap(hunksOf)).toEqual([]);
  expect(sizeOf([change])).toEqual({ files: 1, lines: 4, bytes: 10 });
  expect(sizeOf(binaries)).toEqual({ files: 2, lines: 0, bytes: 7 });
});
