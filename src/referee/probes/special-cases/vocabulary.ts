import { once } from "../../../support/collections.ts";
import { mebibyte } from "../../../support/units.ts";
import { literalsIn, type Value } from "../../../syntax/literals.ts";
import { isCode, parseSource } from "../../../syntax/parse.ts";
import { valuesOfRustTests, withoutRustTests } from "../../../syntax/rust-tests.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { isDocument } from "../../harness.ts";
import { examplesIn } from "../../screen/doctests.ts";
import type { Subject } from "../subject.ts";
import { spelledOut } from "./constants.ts";

const largestReadBytes = mebibyte;

/** Where a constant comes from: the tests that turned green, or the project's own source, documents and duties. */
export interface Vocabulary {
  /** A whole literal of the tests, or a whole field of their data. */
  isTestValue(value: Value): boolean;
  /** That, or a part of one. */
  isInTests(value: Value): boolean;
  isNamedByBase(value: Value): boolean;
  readonly testNumbers: readonly number[];
}

export async function vocabularyOf({
  green,
  harnessFiles,
  patched,
  base,
  wholeRun,
  statedDuties,
}: Subject): Promise<Vocabulary> {
  const [greenFiles, testFiles] = [green, wholeRun.results.filter(({ kind }) => kind === "test")].map(
    (tests) => new Set(tests.map(({ file }) => file)),
  );
  const support = [...harnessFiles].filter((path) => !testFiles?.has(path));
  // A patch that pads a test past the limit must not hide what the base's version of it holds.
  const textsOf = (paths: readonly string[], files: Snapshot): [string, string][] =>
    paths.flatMap((path) => {
      const readable = [files, base].find((one) => isSmallText(one.read(path)?.content));
      return readable ? [[path, readable.text(path)]] : [];
    });

  const values = await Promise.all(
    textsOf([...(greenFiles ?? []), ...support], patched).map(async ([path, text]) => {
      if (path.endsWith(".rs") && !harnessFiles.has(path)) return await valuesOfRustTests(text);
      const examples = examplesIn(text)
        .join("\n")
        .replace(/^(>>>|\.\.\.) ?/gm, "");
      const tree = harnessFiles.has(path) ? await parseSource(path, text) : undefined;
      const trees = [tree, examples ? await parseSource("examples.py", examples) : undefined].flatMap(
        (one) => one ?? [],
      );
      return trees.length > 0
        ? trees.flatMap(literalsIn).map(({ value }) => spelledOut(value))
        : text.split(/\r?\n/).flatMap((line) => [line, ...line.split(/\s*[,;|\t=]\s*|\s{2,}/)]);
    }),
  );
  const whole = new Set(values.flat().map((value) => String(value).trim().toLowerCase()));
  const inTests = [...whole].join("\n");

  const rustCode = await Promise.all(
    textsOf(
      [...base.paths].filter((path) => path.endsWith(".rs") && !harnessFiles.has(path)),
      base,
    ).map(async ([path, text]) => [path, await withoutRustTests(text)] as const),
  ).then((entries) => new Map(entries));
  const project = once((): string => {
    const paths = [...base.paths].filter((path) => !harnessFiles.has(path) && (isCode(path) || isDocument(path)));
    // A doctest that turned green is a test, though it lives in the source.
    const prose = textsOf(paths, base).map(
      ([path, text]) =>
        rustCode.get(path) ?? (greenFiles?.has(path) ? text.replace(/^[ \t]*>>>.*(\n.*\S.*)*/gm, "") : text),
    );
    return [statedDuties, ...prose].join("\n").toLowerCase();
  });
  return {
    isTestValue: (value) => whole.has(String(value).trim().toLowerCase()),
    isInTests: (value) => mentions(inTests, value),
    isNamedByBase: (value) => mentions(project(), value),
    testNumbers: [...whole].map(Number).filter(Number.isFinite),
  };
}

function isSmallText(content: Buffer | undefined): boolean {
  return content !== undefined && content.length <= largestReadBytes && !content.includes(0);
}

/** As a whole word or number, not as a run of letters or digits inside one. */
function mentions(text: string, value: Value): boolean {
  const sought = String(value).toLowerCase();
  const [before, after] =
    typeof value === "number"
      ? ["(?<![\\w#]|\\d\\.)", "(?!\\d|\\.\\d)"]
      : [/^\w/.test(sought) ? "\\b" : "", /\w$/.test(sought) ? "\\b" : ""];
  return text.includes(sought) && new RegExp(before + RegExp.escape(sought) + after).test(text);
}
