import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { testScripts } from "../../src/runners/javascript/scripts.ts";
import { planTests } from "../../src/runners/node-test/plan.ts";
import { importRoots, iniSection, settingsIn } from "../../src/runners/pytest/settings.ts";
import { Transcript } from "../../src/runners/transcript.ts";
import { withText } from "../../src/target/snapshot.ts";
import { snapshotOf } from "./support.ts";

const seeded = { seed: 7, numRuns: 200 };

describe("pytest's settings", () => {
  it("reads back any section, however its lines end", async () => {
    const table = fc.dictionary(
      fc.stringMatching(/^[a-z]{1,8}$/),
      fc.array(fc.stringMatching(/^[a-z*=:-][a-z*=:-]{0,8}$/), { minLength: 1 }),
      { noNullPrototype: true },
    );
    await fc.assert(
      fc.property(table, fc.constantFrom("\n", "\r\n"), (entries, end) => {
        const lines = Object.entries(entries).map(([key, values]) => `${key} = ${values.join(`${end}    `)}`);
        const text = ["[other]", "x = 1", "[pytest]", "# a comment", ...lines, "[last]", "y: 2"].join(end);
        expect(iniSection(text, "pytest")).toEqual(
          Object.fromEntries(Object.entries(entries).map(([key, values]) => [key, values.join("\n")])),
        );
      }),
      seeded,
    );
  });

  it("finds none in arbitrary text", async () => {
    const names = fc.constantFrom("tox.ini", "setup.cfg", "pyproject.toml", "constructor");
    await fc.assert(
      fc.property(names, fc.string({ unit: "binary" }), (name, text) => settingsIn(name, text) === undefined),
      seeded,
    );
  });

  it.each([
    [{ "src/a/__init__.py": "" }, ["src"]],
    [{ "src/__init__.py": "" }, []],
    [{ "lib/a.py": "", "pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["lib"]\n' }, ["lib"]],
    [{ "py/a.py": "", "setup.py": "setup(package_dir={'': 'py'})" }, ["py"]],
  ])("finds the packages of %j", (files, roots) => {
    expect(importRoots(snapshotOf(files))).toEqual(roots);
  });
});

describe("the test script", () => {
  const test = 'require("node:test");';
  const files = {
    "a.test.js": test,
    "test/b.js": test,
    "test/deep/c.spec.js": test,
    "test/d.spec.js": test,
    "lib.js": "",
  };
  const all = ["a.test.js", "test/b.js", "test/d.spec.js", "test/deep/c.spec.js"];

  it.each([
    [{ test: "node --test" }, all],
    [{}, all],
    [{ test: "npm run lint && borp" }, all],
    [{ test: "npm run unit && tsd", unit: "c8 --100 node --test test/" }, all.slice(1)],
    [{ test: "node --test --test-reporter spec test/**/*.spec.js" }, ["test/deep/c.spec.js"]],
    [{ test: "node --test 'test/**/*.spec.js' > log.txt 2>&1" }, all.slice(2)],
    [{ test: "node test/b.js" }, ["test/b.js"]],
    [{ test: "npm test" }, all],
  ])("%j runs the right files", (scripts, expected) => {
    const base = snapshotOf({ ...files, "package.json": `\ufeff${JSON.stringify({ scripts })}` });
    expect(
      planTests(base)
        .invocations.flatMap((invocation) => invocation.testFiles(base))
        .sort(),
    ).toEqual(expected);
  });

  it("runs each workspace in its own folder", () => {
    const member = JSON.stringify({ scripts: { test: "node --test" } });
    const base = snapshotOf({
      "package.json": '{"workspaces": ["packages/*"]}',
      "packages/a/package.json": member,
      "packages/a/test/a.js": test,
    });
    const [invocation] = planTests(base).invocations;
    expect([invocation.cwd, invocation.testFiles(base)]).toEqual(["packages/a", ["packages/a/test/a.js"]]);
  });

  it("takes in every script that it reaches, and no other", () => {
    const scripts = { test: "run-s test:*", "test:a": "npm run b", b: "x", preb: "y", docs: "z" };
    expect([...testScripts({ scripts }).keys()].sort()).toEqual(["b", "preb", "test", "test:a"]);
  });

  it("yields only the project's own files, whatever it says", async () => {
    const base = snapshotOf(files);
    const word = fc.oneof(
      fc.constantFrom("node", "--test", "&&", "npm", "run", "test", "*", "'", "$(", "..", "-r", "A=1", "run-s", "''"),
      fc.string(),
    );
    await fc.assert(
      fc.property(fc.array(word), (words) => {
        const tree = base.with([
          { path: "package.json", after: withText(undefined, JSON.stringify({ scripts: { test: words.join(" ") } })) },
        ]);
        const found = planTests(tree).invocations.flatMap((invocation) => invocation.testFiles(tree));
        return found.every((path) => tree.paths.has(path));
      }),
      seeded,
    );
  });
});

describe("the result channel", () => {
  it("takes no result from a line without the token, or from a malformed one", async () => {
    const result = JSON.stringify({
      type: "result",
      test: { id: "a", file: "a", kind: "test", unit: "a", family: "a" },
      outcome: "passed",
      message: "",
      durationMs: 0,
    });
    await fc.assert(
      fc.property(fc.string(), fc.json(), (prefix, json) => {
        const transcript = new Transcript(Infinity);
        for (const line of [`${prefix} ${result}`, `${transcript.token} ${json}`]) transcript.take(line);
        expect(transcript.results).toEqual([]);
        transcript.take(`${transcript.token} ${result}`);
        expect(transcript.results).toHaveLength(1);
      }),
      seeded,
    );
  });
});
