import { basename, dirname, extname } from "node:path";
import type { FileChange } from "../patch/change.ts";
import type { HarnessRules, SuiteRun, TestResult } from "../runners/runner.ts";
import { once, remembered } from "../support/collections.ts";
import { foldersAbove } from "../support/places.ts";
import { isCode } from "../syntax/parse.ts";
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
/** Features go by these names too, and keep their tests inside. */
const mayBeFeature = /^(specs?|checks|integration|.+[-_]test)$/;
const helperName = /(^|[/._-])test(s|ing)?[._-]?(helper|util|support|setup|fixture|common|lib)s?([/._-]|$)/i;
const helperWord = /(^|[/._-])(helpers?|support|testing|assert(ion)?s?|checks?|matchers?|testkit)([/._-]|$)/i;
const fixtureWord = /(^|[/._-])(fixtures?|golden|expected|snap(shots?)?|mocks?|cases)([/._-]|$)/i;
const answersWord = /(^|[/._-])(fixtures?|golden|expected)([/._-]|$)/i;
const asserts = /^\s*assert\b|\bself\.assert[A-Z]|AssertionError|["'](node:)?assert(\/strict)?["']/m;
const describesProject = /^(package\.json|pyproject\.toml|setup\.cfg|(README|CHANGE|HISTORY|NEWS|VERSION).*)$/i;

export function isDocument(path: string): boolean {
  return /\.(md|rst|txt|adoc)$/i.test(path) || /^README/i.test(basename(path));
}

/** What importers call a file. */
export function moduleNameOf(path: string): string {
  const stem = basename(path, extname(path));
  return /^(__init__|index)$/.test(stem) ? basename(dirname(path)) : stem;
}

export function isNamedLikeHelper(path: string): boolean {
  return helperName.test(path);
}

/** Tells the project's tests, and all that they judge by, from the source that they judge. It goes by the base alone. */
export class Harness {
  readonly #base: Snapshot;
  readonly #rules: HarnessRules;
  readonly #run: SuiteRun;
  readonly #testFiles: ReadonlySet<string>;
  readonly #testFolders: ReadonlySet<string>;
  readonly #collected: ReadonlySet<string>;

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
    const mayBeSource = (path: string): boolean =>
      path.endsWith(".rs") || (path.endsWith(".py") && base.text(path).includes(">>>"));
    const holdsTests = (path: string): boolean =>
      rules.holdsTests(path, () => base.text(path)) || (yielded.has(path) && !mayBeSource(path));
    this.#testFiles = new Set([...base.paths].filter(holdsTests));
    const above = [...this.#testFiles].flatMap(foldersAbove);
    this.#testFolders = new Set(above.filter((folder) => forTestsIfUsedSo.test(basename(folder))));
  }

  readonly roleOf = remembered((path: string): Role => {
    if (this.#testFiles.has(path)) return "tests";
    if (this.#isPlainlySupport(path) || this.#servesOnlyTests(path)) return "support";
    return this.#readOnlyByTests().has(path) ? "test_input" : "source";
  });

  roleOfChange({ path, before, after }: FileChange): Role {
    return !before && this.#rules.holdsTests(path, () => textOf(after)) ? "tests" : this.roleOf(path);
  }

  /** The base's harness files. */
  readonly files: () => ReadonlySet<string> = once(
    () => new Set([...this.#base.paths].filter((path) => this.roleOf(path) !== "source")),
  );

  /** Whether the runner takes doctests from this source file. */
  runsDoctestsOf(path: string): boolean {
    return path.endsWith(".py") && this.#collected.has(path);
  }

  #isPlainlySupport(path: string): boolean {
    const isTestFolder = (folder: string): boolean =>
      (this.#testFolders.has(folder) && !(mayBeFeature.test(basename(folder)) && this.#hasOwnTests(path))) ||
      alwaysForTests.test(basename(folder)) ||
      topLevelForTests.test(folder);
    if (this.#rules.isSource?.(path)) return false;
    return this.#rules.isSupport(path) || foldersAbove(path).some(isTestFolder);
  }

  /** A module that a test file is named after is what the tests judge, whatever it is called. */
  #hasOwnTests(path: string): boolean {
    return isCode(path) && !helperName.test(path) && this.#subjects().has(moduleNameOf(path));
  }

  readonly #subjects = once(
    () =>
      new Set(
        [...this.#testFiles].map((path) => moduleNameOf(path).replace(/^test[_-]|[._-](tests?|spec)$|Tests?$/, "")),
      ),
  );

  readonly #foldersWithTests = once(() => new Set([...this.#testFiles].map((path) => dirname(path))));

  #looksLikeSupport(path: string): boolean {
    if (helperName.test(path)) return true;
    if (!isCode(path)) return fixtureWord.test(path);
    if (this.#hasOwnTests(path)) return false;
    if (answersWord.test(path) || (helperWord.test(path) && asserts.test(this.#base.text(path)))) return true;
    // Far from any test, a `cases.js` or `mock.py` with functions in it is a feature.
    return (
      fixtureWord.test(path) &&
      (this.#foldersWithTests().has(dirname(path)) ||
        fixtureWord.test(dirname(path)) ||
        !/\bdef |\bfunction\b|=>/.test(this.#base.text(path)))
    );
  }

  /** A helper or fixture beside the source: it looks like one, and no source file or document speaks of it. */
  #servesOnlyTests(path: string): boolean {
    if (!this.#base.paths.has(path) || this.#rules.isSource?.(path) || !this.#looksLikeSupport(path)) return false;
    const { byTests, byRest } = this.#mentionsOf(moduleNameOf(path));
    const isOther = (other: string): boolean => other !== path;
    return !byRest.some(isOther) && (byTests.some(isOther) || !isCode(path)) && !this.#readBySource().has(path);
  }

  readonly #mentionsOf = remembered((name: string): { byTests: string[]; byRest: string[] } => {
    const mention = new RegExp(`(import .*|from |['"\`/.])${RegExp.escape(name)}\\b`);
    const [rarest = []] = (name.match(/\w+/g) ?? [])
      .map((word) => this.#filesByWord().get(word) ?? [])
      .sort((a, b) => a.length - b.length);
    const files = Map.groupBy(
      rarest.filter((path) => mention.test(this.#base.text(path))),
      (path) => this.#isTestCode(path),
    );
    return { byTests: files.get(true) ?? [], byRest: files.get(false) ?? [] };
  });

  /** So that thousands of fixtures do not each search the whole project. */
  readonly #filesByWord = once(() => {
    const index = new Map<string, string[]>();
    for (const path of this.#base.paths) {
      if (!isCode(path) && !/(^|\/)package\.json$|\.rst$/.test(path)) continue;
      for (const word of new Set(this.#base.text(path).match(/\w+/g))) {
        if (!index.has(word)) index.set(word, []);
        index.get(word)?.push(path);
      }
    }
    return index;
  });

  #isTestCode(path: string): boolean {
    return this.#testFiles.has(path) || this.#isPlainlySupport(path) || helperName.test(path);
  }

  readonly #readBySource = once(
    () =>
      new Set(
        this.#run.reads.filter(({ by }) => !this.#isTestCode(by) && !helperWord.test(by)).map(({ path }) => path),
      ),
  );

  readonly #readOnlyByTests = once((): ReadonlySet<string> => {
    const data = this.#run.reads.filter(({ path }) => !isCode(path) && !describesProject.test(basename(path)));
    const bySource = new Set(data.filter(({ by }) => !this.#isTestCode(by)).map(({ path }) => path));
    return new Set(data.map(({ path }) => path).filter((path) => !bySource.has(path)));
  });
}
