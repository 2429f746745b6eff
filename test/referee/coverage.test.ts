import { describe, expect, it } from "vitest";
import { coverageOf, type Lines } from "../../src/referee/coverage.ts";
import { lacks } from "../support/parts.ts";
import { refereeFor } from "./convene.ts";
import { nodeTests } from "./support.ts";

const listed = (lines: Lines): Record<string, number[]> =>
  Object.fromEntries([...lines].map(([file, found]) => [file, [...found].sort((a, b) => a - b)]));

async function covered(files: Record<string, string>) {
  const { baseline, harness } = await refereeFor(files, { timeout: 5 });
  const coverage = await coverageOf(baseline, harness);
  expect(await coverageOf(baseline, harness)).toBe(coverage);
  const entries = coverage.tests.map(({ test, lines, frames }) => [
    test.id.split("::").at(-1),
    { ...listed(lines), frames: frames.map(({ file, line }) => `${file}:${line}`) },
  ]);
  return { ...Object.fromEntries(entries), atLoad: listed(coverage.atLoad) };
}

describe.skipIf(lacks("sandbox"))("coverage of the base", () => {
  it.skipIf(lacks("pytest"))("follows pytest's passes, errors, hangs and files that do not load", async () => {
    const found = await covered({
      "lib.py": `def share(n):
    if n > 5:
        return 0
    return divide(n)
def divide(n):
    return 1 / n
def spin():
    while True: spin.turns = 1
def sink(n):
    return sink(n + 1)
`,
      "unloadable.py": "A = 1\nB = missing\nC = 3\n",
      "test_unloadable.py": "import unloadable\ndef test_never(): pass\n",
      "test_lib.py": `from lib import *
def test_hangs(): spin()
def test_recurses(): sink(0)
def test_raises(): share(0)
def test_passes(): assert share(9) == 0
`,
    });
    expect(found).toEqual({
      test_hangs: { "lib.py": [7, 8], frames: ["lib.py:8"] },
      test_recurses: { "lib.py": [9, 10], frames: expect.arrayContaining(["lib.py:10"]) },
      test_raises: { "lib.py": [1, 2, 4, 5, 6], frames: ["lib.py:6", "lib.py:4"] },
      test_passes: { "lib.py": [1, 2, 3], frames: [] },
      "test_unloadable.py": { "unloadable.py": [1, 2], frames: ["unloadable.py:2"] },
      atLoad: { "lib.py": [1, 5, 7, 9], "unloadable.py": [1, 2] },
    });
  });

  it("does the same for node:test, with ES modules too", async () => {
    const found = await covered({
      "lib.js": `exports.share = (n) => {
  if (n > 5) {
    return 0;
  }
  // A comment never runs.
  return divide(n);
};
function divide(n) {
  return n.missing.part;
}
exports.spin = async () => {
  await null;
  for (;;);
};
`,
      "unloadable.mjs": "export const a = 1;\nmissing();\n",
      "test/unloadable.test.mjs": 'import "../unloadable.mjs";\n',
      "test/lib.test.js": nodeTests({ hangs: "await lib.spin();", raises: "lib.share(0);", passes: "lib.share(9);" }),
    });
    expect(found).toEqual({
      hangs: { "lib.js": [11, 12, 13], frames: [expect.stringMatching(/^lib.js:1[13]$/)] },
      raises: { "lib.js": [1, 2, 6, 8, 9], frames: ["lib.js:9", "lib.js:6"] },
      passes: { "lib.js": [1, 2, 3], frames: [] },
      "test/unloadable.test.mjs": { "unloadable.mjs": [1, 2], frames: ["unloadable.mjs:2"] },
      atLoad: { "lib.js": [1, 11], "unloadable.mjs": [1, 2] },
    });
  });
});
