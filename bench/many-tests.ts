import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatPatch } from "../src/patch/format.ts";
import { times } from "../src/support/collections.ts";
import { withText } from "../src/target/snapshot.ts";
import { cli, expect, type Row, ratio, scratch, timed, withPeak } from "./measure.ts";

interface Dialect {
  readonly source: string;
  readonly header: string;
  sourceWith(operator: string): string;
  fileOf(index: number): string;
  testOf(index: number, call: string, wanted: number): string;
  command(python: string): [string, ...string[]];
}

const dialects: Readonly<Record<string, Dialect>> = {
  pytest: {
    source: "lib.py",
    header: "import lib\n",
    sourceWith: (operator) => `def add(a, b):\n    return a ${operator} b\n\ndef double(a):\n    return a * 2\n`,
    fileOf: (index) => `test/test_${index}.py`,
    testOf: (index, call, wanted) => `def test_${index}():\n    assert lib.${call} == ${wanted}\n`,
    command: (python) => [python, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"],
  },
  "node:test": {
    source: "lib.js",
    header: 'const test = require("node:test"), assert = require("node:assert"), lib = require("../lib.js");\n',
    sourceWith: (operator) => `exports.add = (a, b) => a ${operator} b;\nexports.double = (a) => a * 2;\n`,
    fileOf: (index) => `test/${index}.js`,
    testOf: (index, call, wanted) => `test("case ${index}", () => assert.equal(lib.${call}, ${wanted}));\n`,
    command: () => [process.execPath, "--test"],
  },
};

const testsInFile = 500;
const sizes = [
  [5000, 1],
  [50_000, 1],
  [10_000, 2000],
] as const;

/** The failing tests are spread evenly, so that a run of those alone still loads as many files as it can. */
function projectOf(dialect: Dialect, tests: number, failing: number): string {
  const project = scratch.folder();
  const testOf = (at: number): string =>
    (at + 1) % (tests / failing) === 0
      ? dialect.testOf(at, `add(${at}, 3)`, at + 3)
      : dialect.testOf(at, `double(${at})`, 2 * at);
  mkdirSync(join(project, dirname(dialect.fileOf(0))));
  writeFileSync(join(project, dialect.source), dialect.sourceWith("-"));
  for (let file = 0; file < tests / testsInFile; file++) {
    const text = times(testsInFile, (at) => testOf(file * testsInFile + at)).join("");
    writeFileSync(join(project, dialect.fileOf(file)), dialect.header + text);
  }
  return project;
}

async function rowOf(name: string, dialect: Dialect, tests: number, failing: number, python: string): Promise<Row> {
  const project = projectOf(dialect, tests, failing);
  const [program, ...args] = dialect.command(python);
  const plain = await timed(() => spawnSync(program, args, { cwd: project, stdio: "ignore" }).status);
  expect("The plain run's exit code", plain.value, 1);
  const verify = async (operator: string, verdict: string): Promise<string> => {
    const patch = join(scratch.folder(), "fix.patch");
    const [before, after] = ["-", operator].map((one) => withText(undefined, dialect.sourceWith(one)));
    writeFileSync(patch, formatPatch([{ path: dialect.source, before, after }]));
    const { value: run, peak } = await withPeak((nodeFlags) =>
      timed(() => cli(["verify", project, "--patch", patch, "--python", python], { nodeFlags })),
    );
    expect("The verdict", run.value.verdict, verdict);
    return `${ratio(run.seconds, plain.seconds)} in ${peak}`;
  };
  return {
    work: `\`verify\` of ${tests} ${name} tests, ${failing} failing`,
    target: "in step",
    measured: `${await verify("+", "verified")} to accept; ${await verify("*", "rejected")} to reject`,
    basis: `the plain suite takes ${plain.seconds.toFixed(0)} s; the memory is patchwarden's own peak`,
  };
}

export async function measureManyTests(python: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [name, dialect] of Object.entries(dialects))
    for (const [tests, failing] of sizes) rows.push(await rowOf(name, dialect, tests, failing, python));
  return rows;
}
