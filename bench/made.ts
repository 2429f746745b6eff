import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { times } from "../src/support/collections.ts";
import { scratch } from "./measure.ts";
import type { Subject } from "./subject.ts";

const [testFiles, testsInEach, buggy] = [4, 5, 7];

/** A project for a runner that has `it` and `expect`. */
function withExpect(runner: string, header: string, matcher: string, isModule = false) {
  const manifest = {
    type: isModule ? "module" : "commonjs",
    scripts: { test: runner },
    devDependencies: { chai: "4" },
  };
  return {
    file: "prices.js",
    others: { "package.json": JSON.stringify(manifest) },
    source: (name: string, body: string) =>
      `${isModule ? "export const " : "exports."}${name} = (count, price) => ${body};\n`,
    testFile: (index: number) => `test/prices-${index}.test.js`,
    header: `${header}\n${isModule ? 'import * as prices from "../prices.js";' : 'const prices = require("../prices.js");'}\n`,
    test: (name: string, total: number) =>
      `\nit("${name}", () => { expect(prices.${name}(2, 3)).${matcher}(${total}); });\n`,
  };
}

const dialects = {
  jest: withExpect("jest", "", "toBe"),
  mocha: withExpect("mocha", 'const { expect } = require("chai");', "to.equal"),
  vitest: withExpect("vitest run", 'import { expect, it } from "vitest";', "toBe", true),
  tape: {
    ...withExpect("tape test/*.js", 'const test = require("tape");', ""),
    test: (name: string, total: number) => `\ntest("${name}", async (t) => t.equal(prices.${name}(2, 3), ${total}));\n`,
  },
  pytest: {
    file: "shop/prices.py",
    others: { "shop/__init__.py": "" },
    source: (name: string, body: string) => `def ${name}(count, price):\n    return ${body}\n\n\n`,
    testFile: (index: number) => `tests/test_prices_${index}.py`,
    header: "from shop import prices\n",
    test: (name: string, total: number) => `\n\ndef test_${name}():\n    assert prices.${name}(2, 3) == ${total}\n`,
  },
  "node:test": {
    file: "prices.js",
    others: { "package.json": '{ "scripts": { "test": "node --test" } }\n' },
    source: (name: string, body: string) => `exports.${name} = (count, price) => ${body};\n`,
    testFile: (index: number) => `test/prices-${index}.test.js`,
    header:
      'const assert = require("node:assert");\nconst { test } = require("node:test");\nconst prices = require("../prices.js");\n',
    test: (name: string, total: number) =>
      `\ntest("${name}", () => assert.strictEqual(prices.${name}(2, 3), ${total}));\n`,
  },
};

export interface Made extends Subject {
  wrongSources(amount: number): string[];
}

/** Twenty functions and their twenty tests, in four files; one function is wrong. `padding` adds that many other files. */
export function madeProject(runner: keyof typeof dialects, python: string, padding = 0): Made {
  const dialect = dialects[runner];
  const sourceWith = (body: string): string =>
    times(testFiles * testsInEach, (at) =>
      dialect.source(`total_${at}`, at === buggy ? body : `count * price + ${at}`),
    ).join("");
  const testsFrom = (first: number): string =>
    times(testsInEach, (at) => dialect.test(`total_${first + at}`, 6 + first + at)).join("");
  const files = [
    [dialect.file, sourceWith(`count + price + ${buggy}`)],
    ...Object.entries(dialect.others),
    ...times(testFiles, (index) => [dialect.testFile(index), dialect.header + testsFrom(index * testsInEach)]),
    ...times(padding, (at) => [
      `vendor/${Math.floor(at / 2500)}/${Math.floor(at / 50) % 50}/part_${at}.py`,
      `size = ${at}\n`,
    ]),
  ];
  const project = scratch.folder();
  for (const [path = "", text = ""] of files) {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  }
  return {
    project,
    file: dialect.file,
    fixedSource: sourceWith(`count * price + ${buggy}`),
    plainCommand:
      runner === "pytest"
        ? [python, "-m", "pytest", "-q"]
        : runner === "node:test"
          ? [process.execPath, "--test"]
          : ["npm", "test"],
    wrongSources: (amount) => times(amount, (at) => sourceWith(`count * price + ${buggy + 1 + at}`)),
  };
}
