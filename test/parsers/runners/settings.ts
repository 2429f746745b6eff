import { goModulesOf } from "../../../src/environment/go.ts";
import { entryPointsOf } from "../../../src/operations/inspection/entry-points.ts";
import { buildArguments } from "../../../src/runners/cargo-test/plan.ts";
import { cargoRules } from "../../../src/runners/cargo-test/rules.ts";
import { declaresTests } from "../../../src/runners/detect.ts";
import { goRules } from "../../../src/runners/go-test/rules.ts";
import { expanded, planFor } from "../../../src/runners/javascript/invocations.ts";
import { buildsFor } from "../../../src/runners/javascript/products.ts";
import { frameworkRules, settingsOf } from "../../../src/runners/javascript/settings.ts";
import { jest } from "../../../src/runners/jest/index.ts";
import { orderIn } from "../../../src/runners/maven/installer.ts";
import { javaLevelOf, testFoldersOf } from "../../../src/runners/maven/pom.ts";
import { mavenRules } from "../../../src/runners/maven/rules.ts";
import { mocha } from "../../../src/runners/mocha/index.ts";
import { planTests } from "../../../src/runners/node-test/plan.ts";
import { pytestRules } from "../../../src/runners/pytest/rules.ts";
import { importRoots, projectSettings } from "../../../src/runners/pytest/settings.ts";
import { type HarnessRules, mergeRuns, type TestResult, wholeFile } from "../../../src/runners/runner.ts";
import { namedBy } from "../../../src/runners/script/named-files.ts";
import { tape } from "../../../src/runners/tape/index.ts";
import { vitest } from "../../../src/runners/vitest/index.ts";
import { Snapshot, withText } from "../../../src/target/snapshot.ts";

type Texts = Readonly<Record<string, string>>;
/** All that a runner works out from a project without running it. */
type Study = (base: Snapshot) => { readonly rules?: HarnessRules; readonly found: unknown };

function snapshotOf(texts: Texts): Snapshot {
  const states = new Map(Object.entries(texts).map(([path, text]) => [path, withText(undefined, text)]));
  return new Snapshot({ paths: new Set(states.keys()), read: (path) => states.get(path) });
}

/** One parser for each file that has text: it is read as the base's, as a patch's edit, and as a patch's new file. */
function filesOf(study: Study, texts: Texts) {
  const usual = snapshotOf(texts);
  const { rules: usualRules } = study(usual);
  const readAs = (path: string, text: string): unknown => {
    const base = snapshotOf({ ...texts, [path]: text });
    const { rules, found } = study(base);
    const roles = [...base.paths].map((one) => [rules?.holdsTests(one, () => base.text(one)), rules?.isSupport(one)]);
    const changes = [usual.read(path), undefined].map((before) =>
      usualRules?.reconfigures({ path, before, after: base.read(path) }, base, mergeRuns([{ results: [typed] }])),
    );
    return [found, roles, changes, declaresTests(path, base.text(path)), entryPointsOf(base, [path])];
  };
  return Object.entries(texts).flatMap(([name, sample]) =>
    sample ? [{ name, sample, isSaved: true, read: (text: string) => readAs(name, text) }] : [],
  );
}

const typed: TestResult = { ...wholeFile("a", "a.test.ts", "test"), outcome: "passed", message: "", durationMs: 0 };

const javascript: Study = (base) => {
  const planned = [mocha, jest, tape, vitest].flatMap((framework) => {
    const plan = planFor(framework, base);
    return plan ? [{ framework, plan, rules: frameworkRules(framework, plan, base) }] : [];
  });
  const found = planned.map(({ framework, plan, rules }) => [
    plan.invocations.map((one) => [one, expanded(one, base)]),
    buildsFor(plan, base, { ignoredAmong: () => new Set() }),
    framework.isolatesFiles(settingsOf(framework, plan, base).join("\n")),
    ["setup.js", "other.js"].map((path) =>
      rules.reconfigures({ path, before: withText(undefined, ""), after: undefined }, base, mergeRuns([])),
    ),
  ]);
  const files = planTests(base)?.invocations.map((one) => one.testFiles(base));
  return { rules: planned[0]?.rules, found: [found, files] };
};

const script =
  "cd p/a && A=1 nyc -i x mocha -R dot 'test/**/*.js' t/*.js 2>&1; run-s unit:* && pnpm -r --filter a test | node --test t/*.js";
const manifestWith = (test: string): string =>
  JSON.stringify({ name: "n", main: "dist/a.js", scripts: { test, "unit:a": "jest", build: "tsc" } }, undefined, 1);
const packages = {
  "p/a/package.json": '{"name": "a", "scripts": {"test": "vitest"}}',
  "p/a/t/a.js": "",
  "setup.js": "",
  "other.js": "",
};

export const settingsParsers = [
  {
    name: "an npm script",
    sample: script,
    read(text) {
      const base = snapshotOf({
        ...packages,
        "pnpm-workspace.yaml": "packages: [p/*]",
        "package.json": manifestWith(text),
      });
      const before = withText(undefined, manifestWith(script));
      const { rules, found } = javascript(base);
      const change = { path: "package.json", before, after: base.read("package.json") };
      return [found, rules?.reconfigures(change, base, mergeRuns([]))];
    },
  },
  ...filesOf(javascript, {
    ...packages,
    "package.json": manifestWith("nyc mocha && jest && pnpm -r test"),
    "pnpm-workspace.yaml": "packages:\n  # all\n  - 'p/*'\n  - '!p/c'\ncatalog:\n  x: 1\n",
    "lerna.json": '{\n  "packages": [\n    "q/*"\n  ]\n}\n',
    ".nycrc": '{\n  "require": [\n    "ts-node/register"\n  ]\n}\n',
    ".mocharc.yml": "require:\n  - ./setup.js\n  - other.js\nspec: test\n",
    "jest.config.js": 'module.exports = {\n  ...require("./other"),\n  setupFiles: ["<rootDir>/setup.js"],\n};\n',
    "tsconfig.json": '{\n  // why\n  "compilerOptions": {\n    "lib": ["es2023"],\n    "strict": true\n  }\n}\n',
    "test/a.js":
      'const a = require("../dist/a.js");\nimport b from "n";\n\ndescribe.only("a", () => {\n  it("b");\n});\n',
  }),
  ...["pytest.ini", "setup.cfg", "pyproject.toml", "setup.py", "check_a.py"].flatMap((name) => {
    const texts: Texts = {
      "pytest.ini": "[pytest] ; why\npython_files = check_*.py\n  'a b.py'\npythonpath: lib\n",
      "setup.cfg":
        "[tool:pytest]\npython_files = check_*.py\n[options.packages.find]\nwhere = lib\n[options.entry_points]\nconsole_scripts =\n  a = b.c:d\n",
      "pyproject.toml":
        '[tool.pytest.ini_options]\npython_files = ["check_*.py"]\n[tool.setuptools.packages.find]\nwhere = ["lib"]\n[project.scripts]\na = "b:c"\n',
      "setup.py": "setup(\n  package_dir={'': 'lib'},\n  entry_points={'console_scripts': ['a = b.c:d']},\n)\n",
      "check_a.py": "import os\n\nclass A(unittest.TestCase):\n    async def test_a(self): pass\n",
    };
    const study: Study = (base) => ({ rules: pytestRules(base), found: [projectSettings(base), importRoots(base)] });
    return filesOf(study, { "lib/a.py": "", "check_a.py": "", [name]: texts[name] ?? "" });
  }),
  ...filesOf((base) => ({ rules: goRules(base, goModulesOf(base)), found: goModulesOf(base) }), {
    "go.mod": "module m // why\n\ngo 1.18\n\nreplace (\n\ta v1.0.0 => ./b\n)\n",
    "a_test.go": 'package a\n\nimport (\n\t"m/mock"\n\t"testing"\n)\n\nfunc TestA(t *testing.T) {}\n',
    "mock/a.go": "",
  }),
  ...filesOf((base) => ({ rules: cargoRules(base), found: buildArguments(base, ["."]) }), {
    "Cargo.toml": '[workspace]\nmembers = ["a"]\n[lib]\ndoctest = false\n[[test]]\nname = "t"\npath = "t.rs"\n',
    "src/lib.rs":
      '#![doc = include_str!("../README.md")]\n#[cfg(all(unix, test))]\n#[path = "rig.rs"]\npub(crate) mod a;\n#[test]\nfn b() {}\n',
    "src/rig.rs": "",
    "t.rs": "",
  }),
  ...filesOf((base) => ({ rules: mavenRules(base), found: [javaLevelOf(base), testFoldersOf(base), orderIn(base)] }), {
    "pom.xml": `<?xml version="1.0"?>
<project>
  <!-- why -->
  <properties><java.version>17</java.version></properties>
  <build><testSourceDirectory>\${basedir}/tests/</testSourceDirectory><argLine>-ea
    -Da=b</argLine></build>
  <profiles><profile><release>21</release></profile></profiles>
</project>
`,
    ".mvn/maven.config": "# why\n-Da=b\n-P one,two\n",
    ".mvn/extensions.xml": "<extensions>\n<extension>\n<groupId>a</groupId>\n</extension>\n</extensions>\n",
    "tests/ATest.java": "package org.junit.a;\n\nclass ATest {\n  public @org.junit.Test void a() {}\n}\n",
  }),
  ...filesOf((base) => ({ found: namedBy("sh run.sh && make", base) }), {
    "run.sh": '#!/bin/sh\ncd tools && sh "$HERE/run-tests.sh" tests/*.txt\n',
    Makefile: "test:\n\t@diff out 'tests/a.txt'\n",
    Procfile: "web: node a.js\n",
    "tools/run-tests.sh": "",
    "tests/a.txt": "",
  }),
];
