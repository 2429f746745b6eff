import { describe, expect, it } from "vitest";
import { processesWith, uniqueSeconds } from "../sandbox/jobs.ts";
import { lacks, parts } from "../support/parts.ts";
import { runSuite } from "./support.ts";

const passing = "def test_it():\n    pass\n";

describe.skipIf(lacks("sandbox", "pytest"))("pytest", () => {
  it("field case: gives each test, parameter row, subtest and doctest its own result", async () => {
    const { outcomes, canaries, observations } = await runSuite({
      "pytest.ini": "[pytest]\naddopts = --doctest-modules -x\n",
      "lib.py": 'def double(n):\n    """\n    >>> double(2)\n    5\n    """\n    return n * 2\n',
      "test_all.py": `import unittest, pytest
@pytest.mark.parametrize("text", ["a b", "a c"])
def test_x(text):
    assert text == "a c"
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.fixture
def messy():
    yield
    raise OSError("teardown")
def test_teardown(messy): pass
class Rows(unittest.TestCase):
    def test_rows(self):
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(n, 2)
`,
    });
    expect(outcomes).toEqual({
      "lib.py::lib.double": "failed",
      "test_all.py::test_x[a b]": "failed",
      "test_all.py::test_x[a c]": "passed",
      "test_all.py::test_skipped": "skipped",
      "test_all.py::test_known": "expected_failure",
      "test_all.py::test_teardown": "failed",
      "test_all.py::Rows::test_rows": "failed",
      "test_all.py::Rows::test_rows [n=1]": "failed",
      "test_all.py::Rows::test_rows [n=2]": "passed",
    });
    expect([canaries, observations]).toEqual([1, []]);
  });

  it.each([
    ["no setting", {}, ["a_tests.py", "test.py", "test_a.py", "tests.py"]],
    [
      "a tox.ini with no [pytest]",
      { "tox.ini": "[testenv]\npython_files = none\n" },
      ["a_tests.py", "test.py", "test_a.py", "tests.py"],
    ],
    ["its own setting", { "tox.ini": "[pytest]\npython_files = check_*.py\n" }, ["check_a.py"]],
    ["an empty setting", { "pytest.ini": "[pytest]\npython_files =\n" }, []],
  ])("finds the test files of a project with %s", async (_, settings, expected) => {
    const names = ["a_tests.py", "check_a.py", "test.py", "test_a.py", "tests.py"];
    const { outcomes } = await runSuite({ ...Object.fromEntries(names.map((name) => [name, passing])), ...settings });
    expect(Object.keys(outcomes).sort()).toEqual(expected.map((name) => `${name}::test_it`));
  });

  it("takes the doctests of a project that has no other tests", async () => {
    const { outcomes } = await runSuite({ "lib.py": '"""\n>>> 1 + 1\n2\n"""\n' });
    expect(outcomes).toEqual({ "lib.py::lib": "passed" });
  });

  it("field case: blames a hang, a crash or a flood of 1 GB on its own test, and leaves no detached child", async () => {
    const seconds = uniqueSeconds();
    const files = {
      "test_broken.py": "import nowhere\n",
      "test_exits.py": "import sys\nsys.exit(0)\n",
      "test_rough.py": `import os, subprocess
def detach(): subprocess.Popen(["sleep", "${seconds}"], start_new_session=True)
def test_first(capfd):
    with capfd.disabled(): detach()
def test_crashes(): os.abort()
def test_floods():
    for _ in range(100_000): print("x" * 10_000)
def test_hangs():
    detach()
    while True: pass
def test_last(): detach()
`,
    };
    const patienceFor = (id) => (id.endsWith("hangs") ? 300 : Infinity);
    const { outcomes, cutShortBy, executions } = await runSuite(files, { patienceFor, limits: { outputBytes: 1e6 } });
    expect([cutShortBy, processesWith(seconds)]).toEqual([undefined, []]);
    expect(executions.filter(({ log }) => log.includes("[... output past 1000000 bytes cut ...]"))).toHaveLength(1);
    expect(executions.at(-1).stragglers).toEqual(["sleep"]);
    expect(outcomes).toEqual({
      "test_broken.py": "failed",
      "test_exits.py": "crash",
      "test_rough.py::test_first": "passed",
      "test_rough.py::test_crashes": "crash",
      "test_rough.py::test_floods": "output_limit",
      "test_rough.py::test_hangs": "timeout",
      "test_rough.py::test_last": "passed",
    });
  });

  it("counts output that pytest captures and throws away", async () => {
    const files = { "test_a.py": 'def test_loud():\n    print("x" * 50000)\ndef test_next(): pass\n' };
    const { cutShortBy } = await runSuite(files, { limits: { outputBytes: 20_000 }, survives: () => false });
    expect(cutShortBy).toMatchObject({ id: "test_a.py::test_loud", interruption: "output_limit" });
  });

  it("takes a conftest.py that cannot import the project for a failure that a patch can fix", async () => {
    const { results } = await runSuite({ "conftest.py": "import lib\n", "lib.py": "def (:\n", "test_a.py": passing });
    expect(results).toMatchObject([
      { id: "pytest", outcome: "failed", message: expect.stringContaining("SyntaxError") },
    ]);
  });

  it("names a byte order mark that pytest cannot read past", async () => {
    const { results } = await runSuite({
      "pyproject.toml": "\ufeff[tool.pytest.ini_options]\r\n",
      "test_a.py": passing,
    });
    expect(results).toMatchObject([
      { id: "pytest", message: expect.stringMatching(/pyproject.toml.*byte order mark/) },
    ]);
  });

  it.each([
    ["addopts = --html=report.html", "pytest-html"],
    ["addopts = -p no_such_plugin", "no_such_plugin"],
    ["required_plugins = pytest-nothing", "pytest-nothing"],
  ])("names the plugin that `%s` needs", async (setting, plugin) => {
    const run = runSuite({ "pytest.ini": `[pytest]\n${setting}\n`, "test_a.py": passing });
    await expect(run).rejects.toMatchObject({ code: "missing_plugin", message: expect.stringContaining(plugin) });
  });

  it("runs both suites of a project in two languages, and its src/ in the tests' subprocesses too", async () => {
    const { outcomes } = await runSuite({
      "src/shop/__init__.py": "",
      "tests/test_a.py":
        'import subprocess, sys, shop\ndef test_it(tmp_path):\n    subprocess.run([sys.executable, "-c", "import shop"], cwd=tmp_path, check=True)\n',
      "a.test.js": 'require("node:test")("it", () => {});\n',
    });
    expect(outcomes).toEqual({ "tests/test_a.py::test_it": "passed", "a.test.js::it": "passed" });
  });

  it.skipIf(lacks("pytestWithPlugins")).each([undefined, "again", "disguised", "traced"])(
    "works with pytest 7, coverage and xdist (probe: %s)",
    async (probe) => {
      const files = {
        "pytest.ini": "[pytest]\naddopts = -n 2 --cov=lib --cov-fail-under=100\n",
        "lib.py": "def one():\n    return 1\ndef unused():\n    return 2\n",
        "test_a.py":
          "import lib\ndef test_good():\n    assert lib.one() == 1\ndef test_bad():\n    assert lib.one() == 2\n",
      };
      const run = await runSuite(files, { python: parts.pytestWithPlugins, probe, watched: { "lib.py": [2] } });
      expect(run.outcomes).toEqual({ "test_a.py::test_good": "passed", "test_a.py::test_bad": "failed" });
      expect(run.canaries).toBeGreaterThan(0);
      expect(run.observations).toEqual([]);
    },
  );
});
