import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { times } from "../src/support/collections.ts";
import { type Dialect, dialects } from "./dialects.ts";
import { scratch } from "./measure.ts";
import type { Subject } from "./subject.ts";

const [testFiles, testsInEach, buggy] = [4, 5, 7];

export interface Made extends Subject {
  wrongSources(amount: number): string[];
}

/** Twenty functions and their twenty tests, in four files; one function is wrong. `padding` adds that many other files. */
export function madeProject(runner: keyof typeof dialects, python: string, { padding = 0, isSlow = false } = {}): Made {
  const dialect: Dialect = dialects[runner];
  const { source = (functions) => functions, slowly } = dialect;
  const paced = (body: string): string => (isSlow && slowly ? slowly(body) : body);
  const sourceWith = (body: string): string =>
    source(
      times(testFiles * testsInEach, (at) =>
        dialect.function(`total_${at}`, paced(at === buggy ? body : `count * price + ${at}`)),
      ).join(""),
    );
  const testsFrom = (first: number): string =>
    times(testsInEach, (at) => dialect.test(`total_${first + at}`, 6 + first + at)).join("");
  const files = [
    [dialect.file, sourceWith(`count + price + ${buggy}`)],
    ...Object.entries(dialect.others),
    ...times(testFiles, (index) => dialect.testFile(index, testsFrom(index * testsInEach))),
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
    plainCommand: dialect.command(python),
    wrongSources: (amount) => times(amount, (at) => sourceWith(`count * price + ${buggy + 1 + at}`)),
  };
}
