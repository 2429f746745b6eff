import { basename, dirname, extname } from "node:path";
import type { FileChange } from "../patch/change.ts";
import type { HarnessRules, SuiteRun, TestResult } from "../runners/runner.ts";
import { once } from "../support/collections.ts";
import { foldersAbove } from "../support/places.ts";
import { languageOf } from "../syntax/parse.ts";
import { type Snapshot, textOf } from "../target/snapshot.ts";

/**
 * - `tests`: holds tests.
 * - `support`: a helper, fixture, snapshot or expected output.
 * - `test_input`: data outside the test folders that only tests were seen to read. It may be either side's.
 */
export type Role = "source" | "tests" | "support" | "test_input";

const alwaysForTests = /^(__(tests|snapshots|mocks|fixtures)__|test_?data|test-data)$/;
const topLevelForTests = /^(tests?|fixtures|golden|goldens|expected|snapshots)$/;
/** These count only where they hold tests: `django/test` is a library. */
const forTestsIfUsedSo = /^(tests?|testing|specs?|checks|e2e|integration|tests?[-_].+|.+[-_]tests?)$/;
const helperName = /(^|[/._-])test(s|ing)?[._-]?(helper|util|support|setup|fixture|common|lib)s?([/._-]|$)/i;
const helperWord = /(^|[/._-])(helpers?|support|testing|assert(ion)?s?|checks?|matchers?|testkit)([/._-]|$)/i;
const fixtureWord = /(^|[/._-])(fixtures?|golden|expected|snap(shots?)?|mocks?|cases)([/._-]|$)/i;
const asserts = /^\s*assert\b|\bself\.assert[A-Z]|AssertionError|["'](node:)?assert(\/strict)?["']/m;
const describesProject = /^(package\.json|pyproject\.toml|setup\.cfg|(README|CHANGE|HISTORY|NEWS|VERSION).*)$/i;

export function isDocument(path: string): boolean {
  return /\.(md|rst|txt|adoc)$/i.test(path) || /^README/i.test(basename(path));
}

/** Tells the project's tests, and all that they judge by, from the source that they judge. It goes by the base alone. */
export class Harness {
  readonly #base: Snapshot;
  readonly #rules: HarnessRules;
  readonly #run: SuiteRun;
  readonly #testFiles: ReadonlySet<string>;
  readonly #testFolders: ReadonlySet<string>;
  readonly #collected: ReadonlySet<string>;
  readonly #roles = new Map<string, Role>();

  constructor(base: Snapshot, rules: HarnessRules, run: SuiteRun) {
    this.#base = base;
    this.#rules = rules;
    this.#run = run;
    this.#collected = new Set(run.results.map(({ file }) => file));
    // node:test runs any file with a test's name, and `src/ab-test.js` passes by having no tests.
    const isCheck = ({ file, byExitCode }: TestResult): boolean =>
      !byExitCode || (asserts.test(base.text(file)) && !/\bexports?\b/.test(base.text(file)));
    const yielded = new Set(
      run.results.filter((result) => result.kind === "test" && isCheck(result)).map(({ file }) => file),
    );
    const hasOnlyDoctests = (path: string): boolean => path.endsWith(".py") && base.text(path).includes(">>>");
    const holdsTests = (path: string): boolean =>
      rules.holdsTests(path, () => base.text(path)) || (yielded.has(path) && !hasOnlyDoctests(path));
    this.#testFiles = new Set([...base.paths].filter(holdsTests));
    const above = [...this.#testFiles].flatMap(foldersAbove);
    this.#testFolders = new Set(above.filter((folder) => forTestsIfUsedSo.test(basename(folder))));
  }

  roleOf(path: string): Role {
    const role = this.#roles.get(path) ?? this.#findRole(path);
    this.#roles.set(path, role);
    return role;
  }

  roleOfChange({ path, before, after }: FileChange): Role {
    return !before && this.#rules.holdsTests(path, () => textOf(after)) ? "tests" : this.roleOf(path);
  }

  /** The base's harness files. */
  readonly files: () => string[] = once(() => [...this.#base.paths].filter((path) => this.roleOf(path) !== "source"));

  /** Whether the runner takes doctests from this source file. */
  runsDoctestsOf(path: string): boolean {
    return path.endsWith(".py") && this.#collected.has(path);
  }

  #findRole(path: string): Role {
    if (this.#testFiles.has(path)) return "tests";
    if (this.#isPlainlySupport(path) || this.#servesOnlyTests(path)) return "support";
    return this.#readOnlyByTests().has(path) ? "test_input" : "source";
  }

  #isPlainlySupport(path: string): boolean {
    const isTestFolder = (folder: string): boolean =>
      this.#testFolders.has(folder) || alwaysForTests.test(basename(folder)) || topLevelForTests.test(folder);
    return this.#rules.isSupport(path) || foldersAbove(path).some(isTestFolder);
  }

  /** A helper or fixture beside the source: it looks like one, and no source file or document speaks of it. */
  #servesOnlyTests(path: string): boolean {
    const looksTheRole =
      helperName.test(path) || fixtureWord.test(path) || (helperWord.test(path) && asserts.test(this.#base.text(path)));
    if (!looksTheRole || !this.#base.paths.has(path)) return false;
    const stem = basename(path, extname(path));
    const name = /^(__init__|index)$/.test(stem) ? basename(dirname(path)) : stem;
    const mention = new RegExp(`(import .*|from |['"\`/.])${name.replace(/\W/g, "\\$&")}\\b`);
    const mentions = (texts: readonly (readonly [string, string])[]): boolean =>
      texts.some(([other, text]) => other !== path && text.includes(name) && mention.test(text));
    const { tests, rest } = this.#texts();
    return !mentions(rest) && (mentions(tests) || !languageOf(path)) && !this.#isReadBySource(path);
  }

  readonly #texts = once(() => {
    const readable = [...this.#base.paths].filter(
      (path) => languageOf(path) || /(^|\/)package\.json$|\.rst$/.test(path),
    );
    const texts = readable.map((path) => [path, this.#base.text(path)] as const);
    const isTest = ([path]: readonly [string, string]): boolean => this.#isTestCode(path);
    return { tests: texts.filter(isTest), rest: texts.filter((entry) => !isTest(entry)) };
  });

  #isTestCode(path: string): boolean {
    return this.#testFiles.has(path) || this.#isPlainlySupport(path) || helperName.test(path);
  }

  #isReadBySource(path: string): boolean {
    return this.#run.reads.some(
      (read) => read.path === path && !this.#isTestCode(read.by) && !helperWord.test(read.by),
    );
  }

  readonly #readOnlyByTests = once((): ReadonlySet<string> => {
    const data = this.#run.reads.filter(({ path }) => !languageOf(path) && !describesProject.test(basename(path)));
    const bySource = new Set(data.filter(({ by }) => !this.#isTestCode(by)).map(({ path }) => path));
    return new Set(data.map(({ path }) => path).filter((path) => !bySource.has(path)));
  });
}
