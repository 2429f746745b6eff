import { expect, it } from "vitest";
import { withoutAbsent } from "../../src/environment/install/node/absent.ts";
import { inputsOf } from "../../src/environment/install/node/inputs.ts";
import { managerOf } from "../../src/environment/install/node/manager.ts";
import { bestVersion } from "../../src/environment/install/python/interpreter.ts";
import { forTests } from "../../src/environment/install/python/selection.ts";
import { usageIn } from "../../src/environment/install/python/usage.ts";
import { withoutSecrets } from "../../src/environment/install/settings.ts";
import { textReader } from "../../src/environment/manifests/index.ts";
import { fromPoetry } from "../../src/environment/manifests/pyproject.ts";
import { pythonRequirements } from "../../src/environment/manifests/python.ts";
import { formatRequirement } from "../../src/environment/manifests/requirements.ts";
import { snapshotOf } from "./snapshot.ts";

it.each([
  [{}, "3.11.7"],
  [{ range: ">=3.12" }, "3.13.0"],
  [{ range: ">=3.12", newestKnown: "3.12" }, "3.12.1"],
  [{ range: ">=2.7, !=3.0.*, <3.10" }, "3.9.18"],
  [{ range: "~=3.8" }, "3.11.7"],
  [{ range: "~2.7 || ^3.8" }, "3.11.7"],
  [{ range: "==3.9.*" }, "3.9.18"],
  [{ pinned: "3.12.9" }, "3.12.1"],
  [{ pinned: "3.14" }, "3.11.7"],
  [{ newestKnown: "3.6" }, "3.8.18"],
  [{ range: ">=3.15" }, undefined],
])("picks for %j Python %s", (wishes, version) => {
  expect(bestVersion(["3.11.7", "3.7.16", "3.8.18", "3.9.18", "3.12.1", "3.13.0"], { range: "", ...wishes })).toBe(
    version,
  );
});

it("writes Poetry's ranges as PEP 440 has them", () => {
  const ranges = {
    "^1.2.3": ">=1.2.3,<2",
    "^0.2": ">=0.2,<0.3",
    "~1.2.3": ">=1.2.3,<1.3",
    "1.2.*": "==1.2.*",
    ">= 1, < 3": ">=1,<3",
    "*": "",
  };
  expect(Object.keys(ranges).map(fromPoetry)).toEqual(Object.values(ranges));
});

it.each([
  [
    { "pyproject.toml": '[project.optional-dependencies]\ntests = ["me[fast]", "a>1"]\nfast = ["b"]\ndocs = ["c"]\n' },
    ["a>1", "b"],
  ],
  [
    {
      "pyproject.toml":
        '[dependency-groups]\ndev = [{include-group = "x"}, "sphinx"]\nx = ["a"]\ntests-min = ["a==1"]\n',
    },
    ["a"],
  ],
  [
    { "pyproject.toml": '[tool.poetry.group.dev.dependencies]\na = { version = "^1", python = "<3.9" }\n' },
    ["a>=1,<2 ; (python_version < '3.9')"],
  ],
  [{ "requirements/test.txt": "-r more.list\na\n", "requirements/more.list": "b\n" }, ["b", "a"]],
  [
    {
      "tox.ini": "[base]\ndeps = a\n[testenv]\ndeps =\n  {[base]deps}\n  old: b==1\n  -r{toxinidir}/more.list\n",
      "more.list": "c\n",
    },
    ["a", "c"],
  ],
  [
    { "setup.py": "setup(extras_require=dict(yaml=['PyYAML'], gui=['wx']))", "me.py": "try:\n    import yaml\n" },
    ["pyyaml"],
  ],
  [
    {
      "pytest.ini": "[pytest]\naddopts = --cov=me\n",
      "test_me.py": "import mock\nimport stranger\ndef test(mocker): pass\n",
    },
    ["mock", "pytest-mock", "pytest-cov"],
  ],
  [
    {
      "requirements-test.txt": "a==1 ; python_version < '3.9'\nb ; os_name == 'nt'\n",
      "test_me.py": "import a\ntry:\n    import b\n",
    },
    ["a==1 ; python_version < '3.9'", "b ; os_name == 'nt'", "a"],
  ],
])("finds what the tests need in %j", (texts, expected) => {
  const files = snapshotOf(texts);
  const all = Object.keys(texts).flatMap((path) => pythonRequirements(path, textReader(files)));
  expect(forTests(all, "me", usageIn(files)).map(formatRequirement)).toEqual(expected);
});

it.each([
  ["npm error 404  The requested resource 'a@https://host/a/-/a-1.0.0.tgz' could not be found", ["a"]],
  ["npm error notarget No matching version found for @s/b@^9.", ["@s/b"]],
  [" ERR_PNPM_FETCH_404  GET https://host/@s%2Fb: Not Found - 404", ["@s/b"]],
  ['error Error: https://host/a/-/a-1.0.0.tgz: Request failed "404 Not Found"', ["a"]],
  ['error Couldn\'t find any versions for "a" that matches "^9"', ["a"]],
  ["npm error 404 Not Found - GET https://host/@other/a/-/a-1.0.0.tgz", undefined],
  ["npm error notarget No matching version found for needed@^9.\nnpm warn deprecated a@1.0.0", undefined],
])("leaves out a development dependency, and no other, after %s", (log, absent) => {
  const manifest = { dependencies: { needed: "9" }, devDependencies: { a: "1", "@s/b": "9" } };
  const files = snapshotOf({ "package.json": JSON.stringify(manifest) });
  expect(withoutAbsent(inputsOf(files, managerOf(files)), log)?.absent).toEqual(absent);
});

it("shows a download nothing of the project that names a program, a registry or a variable", () => {
  const files = snapshotOf({
    "package.json": JSON.stringify({
      scripts: { preinstall: "bad" },
      packageManager: "pnpm@https://bad.test",
      pnpm: { configDependencies: { bad: "1" } },
    }),
    ".npmrc": "git=./bad\n@s:registry=https://bad.test\nlegacy-peer-deps=true\nhoist-pattern[]=\u0024{bad}\n",
    "pnpm-workspace.yaml": "packages: [x]\npnpmfile: bad.cjs\n",
  });
  const shown = JSON.stringify(inputsOf(files, managerOf(files)).texts);
  expect(shown).not.toContain("bad");
  expect(shown).toMatch(/legacy-peer-deps.*packages/);
});

it("strikes the user's secrets from a log", () => {
  const variables = { UV_INDEX_URL: "https://me:hunter22@example.test/simple", NPM_TOKEN: "abcdef123" };
  const log = "hunter22 abcdef123 https://other:pass@example.test/a";
  expect(withoutSecrets(log, { variables, files: [] })).toBe("*** *** https://***@example.test/a");
});
