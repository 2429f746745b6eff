import { describe, expect, it } from "vitest";
import { repair } from "../../../src/index.ts";
import { lacks } from "../../support/parts.ts";
import { codesOf, folderWith } from "../../support/project.ts";

const python = (source: string, ...checks: string[]): Record<string, string> => ({
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "lib.py": source,
  "tests/test_lib.py": `from lib import *\n${checks.map((check, at) => `def test_${at}():\n    assert ${check}\n`).join("")}`,
});

const fits = python("def fits(size, room):\n    return size < room\n", "fits(2, 2)", "fits(1, 2)", "not fits(3, 2)");

describe.skipIf(lacks("sandbox", "pytest"))("--provider search", { timeout: 90_000 }, () => {
  it("is the default, says so, and offers one candidate whatever --samples is", async () => {
    const result = await repair({ repo: folderWith(fits), samples: 3 });
    expect(result).toMatchObject({
      verdict: "verified",
      cause: "Moves a boundary: `return size < room` becomes `return size <= room` at lib.py:2.",
      notes: [expect.stringContaining("No provider was named")],
      candidates: [{ index: 0 }],
    });
  });

  it("mends JavaScript under node:test", async () => {
    const repo = folderWith({
      "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
      "lib.js": "export const allEven = (xs) => xs.some((x) => x % 2 === 0);\n",
      "test/lib.test.js": `import assert from "node:assert";
import test from "node:test";
import { allEven } from "../lib.js";
test("even", () => assert.equal(allEven([2, 4]), true));
test("mixed", () => assert.equal(allEven([2, 3]), false));\n`,
    });
    expect(await repair({ repo })).toMatchObject({ verdict: "verified", diff: expect.stringContaining("xs.every(") });
  });

  it.each([
    ["a missing import", "def root(x):\n    return math.sqrt(x)\n", "+import math"],
    ["a syntax error", "def root(x)\n    return x ** 0.5\n", "+def root(x):"],
  ])("mends %s", async (_name, source, line) => {
    const result = await repair({ repo: folderWith(python(source, "root(9) == 3")) });
    expect(result).toMatchObject({ verdict: "verified", diff: expect.stringContaining(line) });
  });

  it("leaves it to a person where equally natural edits disagree, and shows on what", async () => {
    const source = "def total(price, tax, tip):\n    print(tax, tip)\n    return price + price\n";
    const result = await repair({ repo: folderWith(python(source, "total(10, 2, 2) == 12")) });
    expect(result).toMatchObject({
      verdict: "needs_review",
      reasons: [{ code: "ambiguous_fix", message: expect.stringMatching(/disagree on .*total\(/) }],
    });
  });

  it("leaves a protected file alone, and says how much it tried", async () => {
    const result = await repair({
      repo: folderWith({ ...fits, ".repair-policy.json": '{"protected_paths": ["lib.py"]}' }),
    });
    expect(codesOf(result)).toEqual(["no_progress", "no_patch"]);
    expect(result.reasons[1]?.message).toContain("0 edits on 0 lines");
  });
});
