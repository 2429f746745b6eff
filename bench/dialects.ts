import { frameworks, pomWith } from "../scripts/parts/maven-pom.ts";

/** How the made project is written for one runner. */
export interface Dialect {
  readonly file: string;
  readonly others: Readonly<Record<string, string>>;
  /** The project's own way to run its tests. */
  readonly command: (python: string) => string[];
  readonly function: (name: string, body: string) => string;
  readonly source?: (functions: string) => string;
  readonly test: (name: string, total: number) => string;
  /** Makes an expression take a tenth of a second. */
  readonly slowly?: (expression: string) => string;
  readonly testFile: (index: number, tests: string) => [path: string, text: string];
}

function withExpect(script: string, header: string, matcher: string, isModule = false): Dialect {
  const manifest = {
    type: isModule ? "module" : "commonjs",
    scripts: { test: script },
    devDependencies: { chai: "4" },
  };
  const subject = isModule ? 'import * as prices from "../prices.js";' : 'const prices = require("../prices.js");';
  return {
    file: "prices.js",
    others: { "package.json": JSON.stringify(manifest) },
    command: () => ["npm", "test"],
    slowly: (expression) => `(Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100), ${expression})`,
    function: (name, body) => `${isModule ? "export const " : "exports."}${name} = (count, price) => ${body};\n`,
    test: (name, total) => `\nit("${name}", () => { expect(prices.${name}(2, 3)).${matcher}(${total}); });\n`,
    testFile: (index, tests) => [`test/prices-${index}.test.js`, `${header}\n${subject}\n${tests}`],
  };
}

export const dialects = {
  pytest: {
    file: "shop/prices.py",
    others: { "shop/__init__.py": "" },
    command: (python) => [python, "-m", "pytest", "-q"],
    function: (name, body) => `def ${name}(count, price):\n    return ${body}\n\n\n`,
    test: (name, total) => `\n\ndef test_${name}():\n    assert prices.${name}(2, 3) == ${total}\n`,
    testFile: (index, tests) => [`tests/test_prices_${index}.py`, `from shop import prices\n${tests}`],
  },
  "node:test": {
    ...withExpect("", 'const assert = require("node:assert");\nconst { test } = require("node:test");', ""),
    others: { "package.json": '{ "scripts": { "test": "node --test" } }\n' },
    command: () => [process.execPath, "--test"],
    test: (name, total) => `\ntest("${name}", () => assert.strictEqual(prices.${name}(2, 3), ${total}));\n`,
  },
  Vitest: withExpect("vitest run", 'import { expect, it } from "vitest";', "toBe", true),
  Jest: withExpect("jest", "", "toBe"),
  Mocha: withExpect("mocha", 'const { expect } = require("chai");', "to.equal"),
  tape: {
    ...withExpect("tape test/*.js", 'const test = require("tape");', ""),
    test: (name, total) => `\ntest("${name}", async (t) => t.equal(prices.${name}(2, 3), ${total}));\n`,
  },
  Go: {
    file: "prices.go",
    others: { "go.mod": "module example.test/shop\n\ngo 1.18\n" },
    command: () => ["go", "test", "./..."],
    function: (name, body) => `\nfunc ${name}(count, price int) int { return ${body} }\n`,
    slowly: (expression) => `func() int { time.Sleep(100 * time.Millisecond); return ${expression} }()`,
    source: (functions) => `package shop\n${functions.includes("time.") ? 'import "time"' : ""}\n${functions}`,
    test: (name, total) => `\nfunc Test_${name}(t *testing.T) { if ${name}(2, 3) != ${total} { t.Fail() } }\n`,
    testFile: (index, tests) => [`prices_${index}_test.go`, `package shop\n\nimport "testing"\n${tests}`],
  },
  Cargo: {
    file: "src/lib.rs",
    others: { "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n' },
    command: () => ["cargo", "test", "--offline"],
    slowly: (expression) => `std::thread::sleep(std::time::Duration::from_millis(100)); ${expression}`,
    function: (name, body) => `pub fn ${name}(count: i32, price: i32) -> i32 { ${body} }\n`,
    test: (name, total) => `#[test]\nfn ${name}() { assert_eq!(shop::${name}(2, 3), ${total}); }\n`,
    testFile: (index, tests) => [`tests/prices_${index}.rs`, tests],
  },
  Maven: {
    file: "src/main/java/Prices.java",
    others: { "pom.xml": pomWith({ dependencies: frameworks.jupiter }) },
    command: () => ["mvn", "--offline", "--quiet", "test"],
    function: (name, body) => `  static int ${name}(int count, int price) { return ${body}; }\n`,
    slowly: (expression) => `pause() + ${expression}`,
    source: (functions) =>
      `class Prices {\n  static int pause() { java.util.concurrent.locks.LockSupport.parkNanos(100_000_000); return 0; }\n${functions}}\n`,
    test: (name, total) => `  @Test void ${name}() { Assertions.assertEquals(${total}, Prices.${name}(2, 3)); }\n`,
    testFile: (index, tests) => [
      `src/test/java/Prices${index}Test.java`,
      `import org.junit.jupiter.api.*;\n\nclass Prices${index}Test {\n${tests}}\n`,
    ],
  },
} satisfies Record<string, Dialect>;
