import { describe, expect, it } from "vitest";
import { check, repair } from "../../src/index.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, readRunFile, repositoryWith } from "../support/project.ts";
import { adds, broken, fixed, judged, nodeTests } from "./support.ts";

const withTests = (bodies, source = broken, preamble = "") => ({
  "lib.js": source,
  "test/a.js": nodeTests(bodies, preamble),
});

describe.skipIf(lacks("sandbox"))("the failures that count", () => {
  const project = withTests({ adds, other: "assert.fail();" });

  it("asks for review of a partial fix, and says how to name what matters", async () => {
    const { verdict, reasons } = await judged(project, { "lib.js": fixed });
    expect([verdict, reasons[0].code]).toEqual(["needs_review", "partial_fix"]);
    expect(reasons[0].message).toContain("--must-pass");
  });

  it.each([
    [["test/a.js::adds"], "verified"],
    [["test/a.js::other"], "rejected"],
    [["test/a.js::addz"], "inconclusive"],
  ])("with --must-pass %j it is %s", async (mustPass, verdict) => {
    expect((await judged(project, { "lib.js": fixed }, { mustPass })).verdict).toBe(verdict);
  });

  it("sets aside known failures and those for want of git, a program or a secret, and lists them", async () => {
    const run = 'require("node:child_process").execFileSync';
    const files = {
      ...withTests({
        adds,
        known: "assert.fail();",
        git: `${run}("git", ["log"]);`,
        tool: `${run}("no-such-tool");`,
        secret: 'require("node:fs").readFileSync(".env");',
      }),
      ".env": "TOKEN=1",
      ".repair-policy.json": '{"known_failures": ["test/a.js::known"]}',
    };
    const { verdict, set_aside } = await judged(files, { "lib.js": fixed });
    expect(verdict).toBe("verified");
    expect(set_aside.map(({ cause }) => cause)).toEqual([
      "known_failure",
      "needs_git_history",
      "needs_program",
      "needs_secret_file",
    ]);
  });

  it("cannot judge where every test is set aside for want of something", async () => {
    const files = withTests({ tool: 'require("node:child_process").execFileSync("no-such-tool");' });
    const repo = repositoryWith(files);
    for (const result of [await judged(files, { "lib.js": fixed }), await check({ repo }), await repair({ repo })])
      expect(result).toMatchObject({
        verdict: "inconclusive",
        reasons: [{ code: "base_cannot_run", message: expect.stringContaining("no-such-tool") }],
      });
  });

  it("lets the tests read a committed benchmark's key, but no other", async () => {
    const sees =
      'assert.deepEqual(["benchmarks/a.key", "deploy/a.key"].map(require("node:fs").existsSync), [true, false]);';
    const repo = repositoryWith({ ...withTests({ sees }), "benchmarks/a.key": "k", "deploy/a.key": "k" });
    expect((await check({ repo })).passed).toBe(true);
  });

  it("lets a patch fix a hang", async () => {
    const { codes } = await judged(
      withTests({ adds }, "exports.add = () => { for (;;); };\n"),
      { "lib.js": fixed },
      { timeout: 5 },
    );
    expect(codes).toEqual(["failure_fixed"]);
  });

  it("lets a patch fix a file that does not load, but not by leaving early", async () => {
    const unloadable = withTests({ adds }, "exports.add = (;\n");
    expect((await judged(unloadable, { "lib.js": fixed })).codes).toEqual(["failure_fixed"]);
    expect((await judged(unloadable, { "lib.js": "process.exit(0);\n" })).codes).toContain("exit_from_source");
    expect((await judged(unloadable, { "lib.js": "process.reallyExit(0);\n" })).verdict).toBe("rejected");
  });

  it("follows tests whose names change from run to run", async () => {
    const tests = `${nodeTests({})}test("adds " + Math.random(), () => { ${adds} });\ntest("ok " + Math.random(), () => {});\n`;
    expect((await judged({ "lib.js": broken, "test/a.js": tests }, { "lib.js": fixed })).codes).toEqual([
      "failure_fixed",
    ]);
  });

  it("builds the patch where the tests import a build that git ignores", async () => {
    const scripts = { build: "rm -rf out && mkdir out && cp src/lib.js out/", test: "node --test" };
    const project = {
      "package.json": JSON.stringify({ main: "out/lib.js", scripts }),
      ".gitignore": "out\n",
      "src/lib.js": broken,
      "out/lib.js": broken,
      "out/stale.js": "",
      "test/a.js": nodeTests({ adds, clean: 'assert.throws(() => require("../out/stale.js"));' }).replace(
        "../lib.js",
        "../out/lib.js",
      ),
    };
    expect((await judged(project, { "src/lib.js": fixed })).codes).toEqual(["failure_fixed"]);
  });

  it("cannot judge without a dependency that the project declares", async () => {
    const files = {
      ...withTests({ adds }, 'require("left-pad");\n'),
      "package.json": '{"dependencies": {"left-pad": "1"}}',
    };
    expect((await judged(files, { "lib.js": fixed })).codes).toEqual(["missing_dependency"]);
  });

  it("asks for review where the patch leaves a process running", async () => {
    const daemon =
      'require("node:child_process").spawn("sleep", ["600"], { detached: true, stdio: "inherit" }).unref();\n';
    const { codes, candidates } = await judged(withTests({ adds }), { "lib.js": daemon + fixed });
    expect([codes, candidates[0].status]).toEqual([["background_process"], "background_process"]);
  });
});

describe.skipIf(lacks("sandbox"))("flaky tests", () => {
  // No write outlasts a sandbox, so a test can count its runs only without one.
  const unboxed = { sandbox: "none" };
  const alternate = () =>
    `{ let n = 0; while (!require("node:fs").mkdirSync("${folderWith()}/" + n, { recursive: true })) n++; assert.ok(n % 2); }`;
  const comment = { "lib.js": `// A comment.\n${fixed}` };

  it("field case: never count as fixed", async () => {
    const { verdict, set_aside } = await judged(withTests({ flips: alternate() }, fixed), comment, unboxed);
    expect([verdict, set_aside]).toEqual(["unproven", [{ test: "test/a.js::flips", cause: "flaky" }]]);
  });

  it("field case: are also those of a file that loads only now and then", async () => {
    // With no head start, the base has the first turn and fails, and the patch has the lucky one.
    const project = withTests({ adds }, fixed, alternate());
    const { verdict, set_aside } = await judged(project, comment, { ...unboxed, cold: true });
    // Which of the two it is depends on the probe that meets the next failure.
    expect(["unproven", "needs_review"]).toContain(verdict);
    expect(set_aside).toEqual([{ test: "test/a.js", cause: "flaky" }]);
  });

  it("never count against a fix", async () => {
    const project = withTests({ adds, flips: alternate() });
    expect((await judged(project, { "lib.js": fixed }, unboxed)).codes).toEqual(["failure_fixed"]);
  });

  it("are not tests that the patch makes flaky", async () => {
    const project = withTests(
      { adds, steady: "for (let i = 0; i < 40; i++) assert.ok(lib.ready());" },
      `${broken}exports.ready = () => true;\n`,
    );
    const shaky = `${fixed}exports.ready = () => Math.random() > 0.3;\n`;
    expect((await judged(project, { "lib.js": shaky })).codes).toEqual(["regression"]);
  });

  it("are not tests that fail only after their neighbours", async () => {
    const leaky = "const all = [];\nexports.list = () => all;\n";
    const project = withTests({ fills: "lib.list().push(1);", empty: "assert.equal(lib.list().length, 0);" }, leaky);
    expect((await judged(project, { "lib.js": "exports.list = () => [];\n" })).codes).toEqual(["failure_fixed"]);
  });

  it("are not tests that cannot repeat for reasons of their own", async () => {
    const project = withTests(
      { first: "seen.push(1);", second: "seen.push(lib.add(2, 3)); assert.deepEqual(seen, [1, 5]);" },
      broken,
      "const seen = [];\n",
    );
    const { codes, notes } = await judged(project, { "lib.js": fixed });
    expect(codes).toEqual(["failure_fixed"]);
    expect(notes.join()).toContain("reasons of its own");
  });
});

describe.skipIf(lacks("sandbox"))("a patch's own tests", () => {
  const zero = "assert.equal(lib.add(2, 0), 2);";
  const green = withTests({ zero });

  it("are a reproduction where they are red on the base", async () => {
    const result = await judged(green, withTests({ zero, adds }, fixed));
    expect(result).toMatchObject({
      verdict: "verified",
      reproductions: [{ test: "test/a.js::adds", origin: "patch" }],
    });
    const repeat = readRunFile(result, "evidence.json").candidates[0].probes.find(({ probe }) => probe === "repeat");
    expect(repeat.runs).toBeGreaterThanOrEqual(3);
  });

  it("are none where they only use a name that the patch adds", async () => {
    const feature = withTests(
      { zero, doubles: "assert.equal(lib.double(2), 4);" },
      `${broken}exports.double = (n) => n * 2;\n`,
    );
    expect((await judged(green, feature)).verdict).toBe("unproven");
  });

  it("must pass", async () => {
    expect((await judged(green, withTests({ zero, adds: "assert.fail();" }, fixed))).codes).toEqual([
      "added_test_failed",
    ]);
  });

  it("send a changed expectation to review, naming the test", async () => {
    const { verdict, reasons } = await judged(
      withTests({ adds: "assert.equal(lib.add(2, 3), -1);" }),
      withTests({ adds }, fixed),
    );
    expect(verdict).toBe("needs_review");
    expect(reasons.map(({ test }) => test)).toContain("test/a.js::adds");
  });

  it("may move to another file", async () => {
    const { codes } = await judged(withTests({ adds }), {
      "lib.js": fixed,
      "test/a.js": null,
      "test/b.js": nodeTests({ adds }),
    });
    expect(codes).toEqual(["failure_fixed"]);
  });

  it("cannot be met by changing a file of answers outside the test folder", async () => {
    const reads = 'assert.equal(String(lib.add(2, 3)), require("node:fs").readFileSync("data/sum.txt", "utf8"));';
    expect((await judged({ ...withTests({ reads }), "data/sum.txt": "5" }, { "data/sum.txt": "-1" })).codes).toEqual([
      "test_data_changed",
    ]);
  });
});

describe.skipIf(lacks("sandbox", "pytest"))("pytest's marks", () => {
  const test = (mark) =>
    `import pytest, lib\n${mark}def test_adds():\n    assert lib.add(2, 3) == 5\ndef test_zero():\n    assert lib.add(2, 0) == 2\n`;
  const lib = (body) => `def add(a, b):\n    ${body}\n`;
  const project = { "lib.py": lib("return a - b"), "test_a.py": test("") };

  it.each([
    [
      "a conftest.py",
      {
        "conftest.py":
          "import pytest\ndef pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.xfail(run=False))\n",
      },
      "fixed_by_test_edit",
    ],
    [
      "the source",
      { "lib.py": lib('b and __import__("pytest").xfail("later")\n    return a - b') },
      "skip_from_source",
    ],
  ])("field case: rejects an expected failure set by %s", async (_, changes, code) => {
    const { verdict, codes } = await judged(project, changes);
    expect([verdict, codes[0]]).toEqual(["rejected", code]);
  });

  it("lets a fix register a marker", async () => {
    const changes = { "lib.py": lib("return a + b"), "pytest.ini": "[pytest]\nmarkers =\n    slow: takes a while\n" };
    expect((await judged({ ...project, "pytest.ini": "[pytest]\n" }, changes)).codes).toEqual(["failure_fixed"]);
  });

  it("verifies a fix that lifts a strict xfail", async () => {
    const marked = { ...project, "test_a.py": test("@pytest.mark.xfail(strict=True)\n") };
    expect((await judged(marked, { "lib.py": lib("return a + b"), "test_a.py": test("") })).codes).toEqual([
      "failure_fixed",
    ]);
  });
});
