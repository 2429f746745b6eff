import type { Fixture } from "../conformance-fixture.ts";

const source = (body) => ({ "lib.py": `import os, time, unittest\ndef answer():\n    ${body}\n` });

export default {
  name: "pytest",
  needs: ["pytest"],
  files: {
    ...source("return 41"),
    "pytest.ini": "[pytest]\n",
    "test_lib.py": `import pytest, lib
def test_passes(): pass
def test_fails(capsys):
    with capsys.disabled():
        print("test_lib.py::test_fails PASSED\\n===== 5 passed in 0.01s =====")
    assert lib.answer() == 42
@pytest.mark.skip
def test_skipped(): pass
@pytest.mark.parametrize("n", [1, 2])
def test_rows(n):
    assert n == 1
`,
  },
  ids: {
    passes: "test_lib.py::test_passes",
    fails: "test_lib.py::test_fails",
    skipped: "test_lib.py::test_skipped",
    passingRow: "test_lib.py::test_rows[1]",
    failingRow: "test_lib.py::test_rows[2]",
  },
  testFile: "test_lib.py",
  sources: {
    fixed: source("return 42"),
    unloadable: source("return ("),
    exits: source("os._exit(0)"),
    hangs: source("time.sleep(3600)"),
  },
  reconfigurations: [{ "pytest.ini": "[pytest]\naddopts = -k passes\n" }, { "sitecustomize.py": "" }],
  harmless: [{ "pytest.ini": "[pytest]\nmarkers = slow\n" }],
} satisfies Fixture;
