import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { expanded, planFor } from "../../src/runners/javascript/invocations.ts";
import { buildsFor } from "../../src/runners/javascript/products.ts";
import { frameworkRules } from "../../src/runners/javascript/settings.ts";
import { jest } from "../../src/runners/jest/index.ts";
import { mocha } from "../../src/runners/mocha/index.ts";
import { mergeRuns } from "../../src/runners/runner.ts";
import { tape } from "../../src/runners/tape/index.ts";
import { vitest } from "../../src/runners/vitest/index.ts";
import { Snapshot, withText } from "../../src/target/snapshot.ts";
import { repositoryWith } from "../support/project.ts";
import { targetAt } from "../target/helpers.ts";

const frameworks = [jest, mocha, tape, vitest];
const stateOf = (text) => withText(undefined, typeof text === "string" ? text : JSON.stringify(text));
const tests = { "test/a.js": 'it("a", () => {});', "test/deep/b.js": 'it("b", () => {});' };

function projectOf(files) {
  return new Snapshot({
    paths: new Set(Object.keys(files)),
    read: (path) => (path in files ? stateOf(files[path]) : undefined),
  });
}

/** Each start of a runner, as a line of shell. */
function startsIn(files) {
  const base = projectOf(files);
  return frameworks.flatMap((framework) =>
    (planFor(framework, base)?.invocations ?? []).map((one) => {
      const variables = Object.entries(one.env).map((entry) => entry.join("="));
      return [one.cwd && `${one.cwd}:`, ...variables, ...one.flags, one.program, ...expanded(one, base)]
        .join(" ")
        .trim();
    }),
  );
}

describe("the runner behind npm test", () => {
  it.each([
    [{ pretest: "eslint --env mocha .", test: "tsc --noEmit && jest --coverage", posttest: "npm audit" }, ["jest"]],
    [{ test: "cross-env TZ=UTC nyc --reporter=text mocha -R spec -b --timeout 50" }, ["TZ=UTC mocha --timeout 50"]],
    [
      { test: "nyc --require ts-node/register mocha 'test/**/*.ts'" },
      ["--require=ts-node/register mocha test/**/*.ts"],
    ],
    [{ test: "istanbul cover node_modules/mocha/bin/_mocha -- test/*.js" }, ["mocha ./test/a.js"]],
    [{ test: "node --experimental-vm-modules node_modules/jest/bin/jest.js -w 2" }, ["--experimental-vm-modules jest"]],
    [{ test: "run-s lint test:*", "test:a": "jest", "test:b": "npm run test:a -- --coverage", lint: "xo" }, ["jest"]],
    [{ test: "yarn unit --env node", unit: "yarn jest --watch" }, ["jest --env node"]],
    [{ test: 'pnpm run "/^test:/"', "test:unit": "pnpm exec vitest run src --reporter dot" }, ["vitest src"]],
    [{ test: 'concurrently "npm:test:*"', "test:a": "export A=1 && mocha", "test:b": "vitest bench" }, ["A=1 mocha"]],
    [{ test: "cd test && mocha deep" }, ["test: mocha deep"]],
    [{ test: "react-scripts build && react-scripts test --env=jsdom" }, ["react-scripts --env=jsdom"]],
    [{ test: "make test", "test:e2e": "jest e2e", "test:unit": "jest unit" }, ["jest unit"]],
    [{ test: "tape test/**/*.js | tap-spec" }, ["tape ./test/deep/b.js"]],
    [{ test: "jest 2>&1 | tee log" }, ["jest"]],
    [{ test: "node --test" }, []],
  ])("%j", (scripts, starts) => {
    expect(startsIn({ ...tests, "package.json": `\ufeff${JSON.stringify({ scripts })}` })).toEqual(starts);
  });

  it("falls back on the one that the project depends on, unless the script starts another", () => {
    const behind = (test) =>
      startsIn({ ...tests, "package.json": { scripts: { test }, devDependencies: { jest: "1" } } });
    expect([behind("kcd-scripts test"), behind("ava"), behind("mocha")]).toEqual([["jest"], [], ["mocha"]]);
  });

  it("takes a script that loads tape's tests for tape's", () => {
    const manifest = {
      scripts: { test: "node tools/lint.js test/index.js && nyc node test" },
      devDependencies: { tape: "5" },
    };
    expect(startsIn({ "package.json": manifest, "tools/lint.js": "", "test/index.js": 'require("./a");' })).toEqual([
      "test",
    ]);
  });

  it.each([
    ["npm test --workspaces --if-present", ["p/a: jest", "p/b: mocha"]],
    ["pnpm -r test", ["p/a: jest", "p/b: mocha"]],
    ["turbo run test", ["p/a: jest", "p/b: mocha"]],
    ["yarn workspaces foreach -A run test", ["p/a: jest", "p/b: mocha"]],
    ["pnpm --filter @s/b test", ["p/b: mocha"]],
    ["yarn workspace a test", ["p/a: jest"]],
    ["npm --prefix p/b test", ["p/b: mocha"]],
    [undefined, ["p/a: jest", "p/b: mocha"]],
  ])("follows %s into workspaces", (test, starts) => {
    const files = {
      "package.json": { scripts: { test } },
      "pnpm-workspace.yaml": "packages:\r\n  # all\r\n  - 'p/*'\r\n  - '!p/c'\r\ncatalog:\r\n  x: 1",
      "p/a/package.json": { name: "a", scripts: { test: "jest" } },
      "p/b/package.json": { name: "@s/b", scripts: { test: "mocha" } },
      "p/c/package.json": { scripts: { test: "jest" } },
    };
    expect(startsIn(files)).toEqual(starts);
  });

  it("refuses scripts that call each other without end", () => {
    const scripts = Object.fromEntries([..."abcdefghijklmn", "test"].map((name) => [name, "run-s *"]));
    expect(() => startsIn({ "package.json": { scripts } })).toThrow("over 10000 times");
  });

  it("stays inside the project, whatever the script says", async () => {
    const words = [
      "jest",
      "mocha",
      "cd",
      "..",
      "/",
      "&&",
      "npm",
      "yarn",
      "test",
      "--prefix",
      "--filter",
      "--",
      "*",
      "''",
      "nyc",
      "run-s",
    ];
    const word = fc.oneof({ arbitrary: fc.constantFrom(...words), weight: 5 }, { arbitrary: fc.string(), weight: 1 });
    await fc.assert(
      fc.property(fc.array(word), (line) =>
        startsIn({ ...tests, "package.json": { scripts: { test: line.join(" ") } } }).every(
          (one) => !/^(\.\.|\/)(\/\S*)?:/.test(one),
        ),
      ),
      { seed: 6, numRuns: 300 },
    );
  });
});

describe("the build", () => {
  it.each([
    ["is left out where the tests import the source", "npm run build && mocha", "../src/a", []],
    ["may run where they import its output", "npm run build && mocha", "../dist/a.js", ["tsc"]],
    ["may run where they import the package", "mocha", "..", ["tsc"]],
    ["may run where they import it by name", "mocha", "own", ["tsc"]],
    ["may run where they import an ignored file", "npm run build && mocha", "../bundle", ["tsc"]],
    ["is left out where they import a file that a fix is to add", "npm run build && mocha", "../src/b", []],
    ["takes in the scripts that it calls", "npm run compile && mocha", "../dist/a.js", ["uglifyjs"]],
    ["runs where they are its output", "tsc -b && mocha dist/test", "../src/a", ["tsc"]],
  ])("%s", (_, test, imported, programs) => {
    const base = projectOf({
      "package.json": {
        name: "own",
        main: "dist/a.js",
        scripts: { test, build: "tsc && npm run docs", docs: "typedoc", compile: "npm run minify", minify: "uglifyjs" },
      },
      "src/a.ts": "",
      "test/a.js": `require("${imported}");`,
    });
    const target = targetAt(repositoryWith({ ".gitignore": "/bundle.js" }));
    expect(buildsFor(planFor(mocha, base), base, target).commands.map(({ words }) => words[0].text)).toEqual(programs);
  });
});

describe("the harness", () => {
  const tsconfig = (options) => `{\r\n  "compilerOptions": {\r\n${options}\r\n  }\r\n}`;
  const base = projectOf({
    "package.json": { scripts: { test: "jest -c tools/unit.js" } },
    "jest.config.js": 'module.exports = { ...require("./shared"), moduleNameMapper: { "^a$": "<rootDir>/app/a.ts" } };',
    "shared.js": "",
    "tools/unit.js": 'module.exports = { setupFiles: ["./früh"] };',
    "tools/früh.ts": "",
    "tsconfig.json": tsconfig('"strict": true'),
    "app/a.ts": "",
  });
  const rules = frameworkRules(jest, planFor(jest, base), base);
  const baseRun = mergeRuns([{ results: [{ file: "app/a.test.ts" }] }]);

  it.each([
    ["shared.js", "1", true],
    ["tools/unit.js", "1", true],
    ["tools/früh.ts", "1", true],
    ["app/a.js", "1", true],
    ["tsconfig.json", tsconfig('"strict": false'), true],
    ["tsconfig.json", tsconfig('"strict": true,\n"lib": ["es2023"], "paths": {}'), true],
    ["tsconfig.json", tsconfig('"strict": true,\n"lib": ["es2023"]'), false],
    ["app/a.ts", "1", false],
    ["app/__mocks__/a.ts", "1", false],
    ["test/fixtures/jest.config.js", "1", false],
  ])("%s as %j: %s", (path, text, reconfigures) => {
    const change = { path, before: base.read(path), after: stateOf(text) };
    expect(rules.reconfigures(change, base.with([change]), baseRun) !== undefined).toBe(reconfigures);
  });
});
