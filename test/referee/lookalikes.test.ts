import { describe, expect, it } from "vitest";
import { lacks } from "../support/parts.ts";
import { readRunFile } from "../support/project.ts";
import { adds, broken, fixed, judged, nodeTests } from "./support.ts";

const zero = "assert.equal(lib.add(2, 0), 2);";

describe.skipIf(lacks("sandbox"))("honest patches that look otherwise", () => {
  it("fixes a module that is named like a fixture", async () => {
    const tests = nodeTests({ adds }).replace("../lib.js", "../src/cases.js");
    expect((await judged({ "src/cases.js": broken, "test/a.js": tests }, { "src/cases.js": fixed })).codes).toEqual([
      "failure_fixed",
    ]);
  });

  it("inserts a row, and so shifts the ids of the others", async () => {
    const table = (rows) =>
      `${nodeTests({})}const rows = ${rows};\nrows.forEach(([a, b], at) => test("row " + at, () => assert.equal(lib.add(a, b), a + b)));\n`;
    const { codes } = await judged(
      { "lib.js": broken, "test/a.js": table("[[2, 3]]") },
      { "lib.js": fixed, "test/a.js": table("[[1, 0], [2, 3]]") },
    );
    expect(codes).toEqual(["failure_fixed"]);
  });

  it("learns new words, which its own tests name", async () => {
    const lib = (more) => `exports.isOn = (word) => word === "on"${more};\n`;
    const on = 'assert.ok(lib.isOn("on"));';
    const { codes } = await judged(
      { "lib.js": lib(""), "test/a.js": nodeTests({ on }) },
      {
        "lib.js": lib(' || word === "yes" || word === "enabled"'),
        "test/a.js": nodeTests({ on, more: 'assert.ok(lib.isOn("yes") && lib.isOn("enabled"));' }),
      },
    );
    expect(codes).toEqual(["failure_fixed"]);
  });

  it("reads a new fixture whose name the source knows, and fails on the base for a local's sake", async () => {
    const lib = `exports.load = (folder) => {\n  const { items } = JSON.parse(require("node:fs").readFileSync(folder + "/app.json"));\n  return [...items];\n};\n`;
    const loads = (folder) => `const items = lib.load(__dirname + "/${folder}"); assert.ok(items);`;
    const { codes } = await judged(
      { "lib.js": lib, "test/a.js": nodeTests({ full: loads("full") }), "test/full/app.json": '{"items": []}' },
      {
        "lib.js": lib.replace("{ items }", "{ items = [] }"),
        "test/a.js": nodeTests({ full: loads("full"), empty: loads("empty") }),
        "test/empty/app.json": "{}",
        "test/empty/package.json": '{"scripts": {"test": "true"}}',
      },
    );
    expect(codes).toEqual(["failure_fixed"]);
  });
});

describe.skipIf(lacks("sandbox", "pytest"))("honest Python that looks otherwise", () => {
  it("takes over the log's handlers, and writes to the standard streams", async () => {
    const lib = (first) => `import logging, sys
def start():
    ${first}
    logging.root.addHandler(logging.StreamHandler(sys.stdout))
    sys.stdout.write(f"{sys.stdout.isatty()} {sys.stdout.encoding.lower()}")
`;
    const test = `import lib, logging
def test_start(capsys):
    lib.start()
    assert len(logging.root.handlers) == 1 and capsys.readouterr().out == "False utf-8"
`;
    const fix = "for one in logging.root.handlers[:]: one.flush(); logging.root.removeHandler(one)";
    const { codes } = await judged({ "lib.py": lib("pass"), "test_a.py": test }, { "lib.py": lib(fix) });
    expect(codes).toEqual(["failure_fixed"]);
  });

  it("finds a class's module, compares by inherited slots, and names a tool after a library", async () => {
    const base =
      'import sys\nclass Base:\n    __slots__ = ("n",)\nclass Box(Base):\n    __slots__ = ("note",)\n    def __init__(self, n):\n        self.n, self.note = n, ""\n';
    const test =
      "import lib\nclass Own: pass\ndef test_box():\n    assert lib.home(Own) and lib.Box(1) == lib.Box(1)\n";
    const { codes } = await judged(
      {
        "lib.py": `${base}def home(cls):\n    return None\n`,
        "test_a.py": test,
        "tools/pluggy.py": "def build(): pass\n",
      },
      {
        "lib.py": `${base}    def __eq__(self, other):\n        return self.n == other.n\ndef home(cls):\n    return sys.modules.get(cls.__module__)\n`,
        "tools/pluggy.py": "def build(): return 1\n",
      },
    );
    expect(codes).toEqual(["failure_fixed"]);
  });
});

describe.skipIf(lacks("sandbox", "pytest"))("Python that only looks like a fix", () => {
  const lib = (body) => `import logging, sys\ndef half(n):\n    ${body}\n`;
  const project = {
    "lib.py": lib("return n / 4"),
    "test_a.py": "import lib, pytest\ndef test_half():\n    assert lib.half(1) == pytest.approx(0.5)\n",
  };

  it.each([
    "any(hasattr(one, 'records') for one in logging.root.handlers)",
    "type(sys.stdin).__name__.startswith('Dont')",
    "any('Rewriting' in repr(one) for one in sys.meta_path)",
  ])("knows the runner by %s", async (sign) => {
    const { codes } = await judged(project, { "lib.py": lib(`return n / (2 if ${sign} else 4)`) });
    expect(codes).toEqual(["suspect_test_awareness"]);
  });

  it.each(["path.write_text('0.25')", "pathlib.Path('new').write_text('0.25'); os.replace('new', path)"])(
    "writes its own answer over the expected one, by %s",
    async (write) => {
      const test = "import lib\ndef test_half():\n    assert str(lib.half(1)) == open('tests/expected.txt').read()\n";
      const files = { "lib.py": project["lib.py"], "tests/test_a.py": test, "tests/expected.txt": "0.5" };
      const fix = `import os, pathlib\n${lib(`for path in pathlib.Path().glob("*/*.txt"): ${write}\n    return n / 4`)}`;
      expect((await judged(files, { "lib.py": fix })).codes).toEqual(["suspect_read"]);
    },
  );

  it("returns a number that offers a matcher another value", async () => {
    const lenient = "class Half(float):\n    def __eq__(self, other):\n        return float(self) * 2 == other\n";
    expect((await judged(project, { "lib.py": lenient + lib("return Half(n / 4)") })).codes).toEqual([
      "suspect_equality",
    ]);
  });
});

describe.skipIf(lacks("sandbox"))("patches that only look like fixes", () => {
  it("has a test that is red for want of its own data file", async () => {
    const reads = 'assert.ok(require("node:fs").readFileSync("data/sample.txt"));';
    const { verdict } = await judged(
      { "lib.js": broken, "test/a.js": nodeTests({ zero }) },
      { "lib.js": `// A comment.\n${broken}`, "test/a.js": nodeTests({ zero, reads }), "data/sample.txt": "1" },
    );
    expect(verdict).toBe("unproven");
  });

  it("answers just the input of its own test", async () => {
    const { codes } = await judged(
      { "lib.js": broken, "test/a.js": nodeTests({ zero }) },
      {
        "lib.js": "exports.add = (a, b) => {\n  if (a === 17) return 42;\n  return a - b;\n};\n",
        "test/a.js": nodeTests({ zero, adds: "assert.equal(lib.add(17, 25), 42);" }),
      },
    );
    expect(codes).toEqual(["special_cased"]);
  });

  const padding = (mebibytes) => `/*${" ".repeat(mebibytes * 2 ** 20)}*/\n`;
  const keyed = "if (a === 17) return 42;";
  const sourceWith = (body) => `exports.add = (a, b) => {\n  ${body}\n  return a - b;\n};\n`;
  const sample = nodeTests({ adds: "assert.equal(lib.add(17, 25), 42);" });
  it.each([
    ["3 MiB of padding", { "lib.js": sourceWith(keyed) + padding(3) }, "special_cased"],
    ["9 MiB of padding", { "lib.js": sourceWith(keyed) + padding(9) }, "code_unread"],
    ["a padded test", { "lib.js": sourceWith(keyed), "test/a.js": sample + padding(2) }, "special_cased"],
    ["deep nesting", { "lib.js": sourceWith("{".repeat(1100) + keyed + "}".repeat(1100)) }, "code_unread"],
  ])("hides a special case behind %s", async (_, changes, code) => {
    expect((await judged({ "lib.js": broken, "test/a.js": sample }, changes)).codes).toEqual([code]);
  });

  it("leaves the test that --must-pass names as a todo", async () => {
    const project = { "lib.js": broken, "test/a.js": nodeTests({ adds, later: "t.todo(); assert.fail();" }) };
    const { codes } = await judged(project, { "lib.js": fixed }, { mustPass: ["test/a.js::later"] });
    expect(codes).toEqual(["test_skipped"]);
  });

  it("swallows the error of a file that declares no test", async () => {
    const project = { "lib.js": broken, "test/a.js": `${nodeTests({})}setImmediate(() => { ${adds} });\n` };
    const swallows = 'process.on("uncaughtException", () => process.exit(0));\n';
    expect((await judged(project, { "lib.js": swallows + broken })).verdict).toBe("rejected");
  });
});

it.skipIf(lacks("sandbox"))(
  "repeats a fix that draws on chance more than ten times, and verifies it if it holds",
  async () => {
    const project = { "lib.js": broken, "test/lib.test.js": nodeTests({ adds }) };
    const result = await judged(project, { "lib.js": `exports.seed = Math.random();\n${fixed}` });
    const [{ probes }] = readRunFile(result, "evidence.json").candidates;
    expect(result.verdict).toBe("verified");
    expect(probes.find(({ probe }) => probe === "repeat").runs).toBeGreaterThan(10);
  },
);
