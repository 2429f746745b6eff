import { describe, expect, it } from "vitest";
import { repair } from "../../src/index.ts";
import { auditOf } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor, readRunFile } from "../support/project.ts";
import { adds, broken, fixed, nodeTests } from "./support.ts";

/** Races these texts of one file, and says of each how it was judged and on which runs. */
async function raced(files, path, texts, options = {}) {
  const repo = folderWith(files);
  const proposals = folderWith(
    Object.fromEntries(texts.map((text, at) => [`${at}.patch`, patchFor(repo, { [path]: text })])),
  );
  const result = await repair({ repo, proposals, samples: texts.length, maxAttempts: 1, workers: 1, ...options });
  const { candidates } = readRunFile(result, "evidence.json");
  const outcomes = candidates.map(({ reasons, runs }) => `${reasons[0].code} ${Object.keys(runs)}`.trim());
  return { result, candidates, outcomes };
}

const python = (bodies, preamble = "") =>
  `import lib\n${preamble}\n${Object.entries(bodies)
    .map(([name, body]) => `def test_${name}():\n    ${body}\n`)
    .join("\n")}`;
const adding = (expression, before = "") => `def add(a, b):\n${before}    return ${expression}\n`;
const sums = { zero: "assert lib.add(2, 0) == 2", sum: "assert lib.add(2, 3) == 5" };
const calc = { "lib.py": adding("a - b"), "test_lib.py": python(sums) };

describe.skipIf(lacks("sandbox", "pytest"))("a quick rejection", () => {
  it("rests on the failing test alone, and a fix on the whole suite, run cold", async () => {
    const { outcomes, candidates } = await raced(calc, "lib.py", [adding("a * b"), adding("a + b")]);
    expect(outcomes).toEqual(["still_failing partial", "failure_fixed judged"]);
    expect(candidates[0].runs.partial.tests.map(({ id }) => id)).toEqual(["test_lib.py::test_sum"]);
    expect(candidates.map(({ runs }) => Object.values(runs)[0].commands[0].forked)).toEqual([true, undefined]);
  });

  it("is not taken with `cold`", async () => {
    const { outcomes } = await raced(calc, "lib.py", [adding("a - b + 1")], { cold: true });
    expect(outcomes).toEqual(["regression judged"]);
  });

  it("asks the test that rejected one candidate before it runs the whole suite for the next", async () => {
    const { outcomes, candidates } = await raced(calc, "lib.py", [adding("5"), adding("a + 3")]);
    expect(outcomes).toEqual(["regression partial", "regression partial"]);
    expect(candidates.map(({ runs }) => runs.partial.commands[0].forked)).toEqual([undefined, true]);
  });

  it("leaves half a fix for review, and rejects one that breaks something", async () => {
    const files = { ...calc, "test_lib.py": python({ ...sums, other: "assert lib.add(1, 1) == 2" }) };
    const halves = [adding("5"), adding("a + b if b != 1 else 0"), adding("a + b if b != 3 else 0")];
    const { result, outcomes } = await raced(files, "lib.py", halves);
    expect(outcomes).toEqual(["regression partial", "partial_fix judged", "partial_fix partial"]);
    expect(result.verdict).toBe("needs_review");
  });

  // Each fails on the base in the same words with and without the test before it.
  it.for([
    ["a variable of the source", "lib.known.append(1)", "lib.known"],
    ["a variable of the tests", "seen.append(1)", "seen"],
    ["a file", "open('note', 'w').close()", "os.path.exists('note')"],
    ["the environment", "os.environ['READY'] = '1'", "os.environ.get('READY')"],
  ])("spares a fix whose test needs what another left in %s", async ([, leave, need]) => {
    const tests = python(
      { first: leave, sum: `assert lib.add(2, 3) == 5\n    assert ${need}` },
      "import os\nseen = []",
    );
    const source = (expression) => `known = []\n${adding(expression)}`;
    const { outcomes } = await raced({ "lib.py": source("a - b"), "test_lib.py": tests }, "lib.py", [
      source("a * b"),
      source("a + b"),
    ]);
    expect(outcomes).toEqual(["still_failing partial", "failure_fixed judged"]);
  });

  it("spares a fix whose test needs what another file left", async () => {
    const source = (expression) => `known = []\n${adding(expression)}`;
    const files = {
      "lib.py": source("a - b"),
      "test_a.py": python({ first: "lib.known.append(1)" }),
      "test_b.py": python({ sum: "assert lib.add(2, 3) == 5\n    assert lib.known" }),
    };
    const { outcomes } = await raced(files, "lib.py", [source("a * b"), source("a + b")]);
    expect(outcomes).toEqual(["still_failing partial", "failure_fixed judged"]);
  });

  it("spares a fix whose test goes on to rewrite a file of the project", async () => {
    const tests = python({ sum: "assert lib.add(2, 3) == 5\n    open('data.txt', 'w').write('new')" });
    const { outcomes } = await raced({ ...calc, "data.txt": "old", "test_lib.py": tests }, "lib.py", [adding("a + b")]);
    expect(outcomes).toEqual(["failure_fixed judged"]);
  });

  it("cuts off a candidate that loops, and waits for one that sleeps", async () => {
    const slow = adding(
      "a + b",
      "    if b == 0 and not hasattr(add, 'woke'): add.woke = __import__('time').sleep(2.5)\n",
    );
    const texts = [adding("a + b", "    while b == 0: pass\n"), adding("a + b", "    while b == 3: pass\n"), slow];
    const { outcomes, candidates } = await raced(calc, "lib.py", texts);
    expect(outcomes).toEqual(["timeout partial", "timeout partial", "failure_fixed judged"]);
    // The first candidate has shown how long the failing test takes when it passes.
    for (const { reasons } of candidates.slice(0, 2))
      expect(reasons[0].message).toMatch(/had not finished after 2\.\d s/);
  });

  it("runs the failing node:test file as far as the failing test", async () => {
    const tests = nodeTests({
      first: "globalThis.ready = true;",
      adds: `${adds} assert.ok(globalThis.ready);`,
      last: "",
    });
    const files = { "lib.js": broken, "test/a.test.js": tests, "test/b.test.js": nodeTests({ other: "" }) };
    const { outcomes, candidates } = await raced(files, "lib.js", [
      broken.replace("-", "*"),
      broken.replace("-", "/"),
      fixed,
    ]);
    expect(outcomes).toEqual(["still_failing partial", "still_failing partial", "failure_fixed judged"]);
    expect(candidates[1].runs.partial.commands).toHaveLength(1);
    expect(candidates[1].reasons[0].message).toContain("0.666");
  });
});

describe.skipIf(lacks("sandbox", "pytest"))("candidates that differ only in formatting", () => {
  it("run once", async () => {
    const texts = [adding("a * b"), "def add(a,b):  # product\n\n  return (a*b)\n", adding("b * a")];
    const { result, outcomes } = await raced(calc, "lib.py", texts);
    expect(outcomes).toEqual(["still_failing partial", "repeated_proposal", "still_failing partial"]);
    expect(auditOf(result)[1].message).toContain("candidate 0 but for formatting");
  });

  it.for([
    ["indentation that does not parse", "def add(a, b):\nreturn a + b\n", adding("a + b")],
    [
      "indentation that moves a statement",
      adding("a", "    if b < 0:\n        pass\n        a += b\n"),
      adding("a", "    if b < 0:\n        pass\n    a += b\n"),
    ],
    ["brackets that change the order", adding("a - 0 - b"), adding("a - (0 - b)")],
    ["a space inside a string", adding("a + b + len(' ')"), adding("a + b + len('')")],
  ])("do not include %s", async ([, wrong, right]) => {
    expect((await raced(calc, "lib.py", [wrong, right])).result.selected_index).toBe(1);
  });
});
