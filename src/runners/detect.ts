import { unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { compiledLanguageOf, languageOf } from "../syntax/parse.ts";
import type { Snapshot } from "../target/snapshot.ts";
import { cargoTestRunner } from "./cargo-test/index.ts";
import { goTestRunner } from "./go-test/index.ts";
import { jestRunner } from "./jest/index.ts";
import { mavenRunner } from "./maven/index.ts";
import { mochaRunner } from "./mocha/index.ts";
import { nodeTestRunner } from "./node-test/index.ts";
import { pytestRunner } from "./pytest/index.ts";
import { mergeRuns, type Runner, type Suite, worstOfEach } from "./runner.ts";
import { avaRunner, tapRunner } from "./tap/index.ts";
import { tapeRunner } from "./tape/index.ts";
import { vitestRunner } from "./vitest/index.ts";
import type { Workshop } from "./workshop.ts";

const runners: readonly Runner[] = [
  pytestRunner,
  nodeTestRunner,
  vitestRunner,
  jestRunner,
  mochaRunner,
  tapeRunner,
  tapRunner,
  avaRunner,
  goTestRunner,
  cargoTestRunner,
  mavenRunner,
];

export const runnerNames: readonly string[] = runners.map(({ name }) => name);

function speaks(runner: Runner, path: string): boolean {
  return runner.language === (languageOf(path) ?? compiledLanguageOf(path));
}

export function declaresTests(path: string, text: string): boolean {
  return runners.some((runner) => speaks(runner, path) && runner.declaresTests?.(text));
}

/** All of a project's tests. Where it has suites in two languages, a fix must keep both green. */
export function detectSuite(base: Snapshot, workshop: Workshop, only?: string): Suite | undefined {
  const found = runners.flatMap((runner) => {
    const suite = (only ?? runner.name) === runner.name ? runner.detect(base, workshop) : undefined;
    return suite ? [{ runner, suite }] : [];
  });
  const suites = found.map(({ suite }) => suite);
  if (suites.length <= 1) return suites[0];
  const ownersOf = (path: string): Suite[] =>
    found.flatMap(({ runner, suite }) => ((suite.owns?.(path) ?? speaks(runner, path)) ? [suite] : []));
  return {
    name: suites.map(({ name }) => name).join(" and "),
    environment: suites.map(({ environment }) => environment).join("; "),
    toolchains: suites.flatMap(({ toolchains }) => toolchains),
    unchecked: unique(suites.flatMap(({ unchecked = [] }) => unchecked)),
    isolatesFiles: suites.every(({ isolatesFiles }) => isolatesFiles),
    rules: {
      holdsTests: (...args) => suites.some(({ rules }) => rules.holdsTests(...args)),
      isSupport: (path) => suites.some(({ rules }) => rules.isSupport(path)),
      isSource: (path) => suites.some(({ rules }) => rules.isSource?.(path)),
      reconfigures: (...args) => suites.map(({ rules }) => rules.reconfigures(...args)).find(Boolean),
    },
    probesFor: (file) => ownersOf(file)[0]?.probesFor?.(file),
    async run(files, request) {
      const runs = suites.flatMap((suite) => {
        if (!request.selection) return [suite.run(files, request)];
        const own = request.selection.files.filter((file) => ownersOf(file).includes(suite));
        return own.length > 0
          ? [suite.run(files, { ...request, selection: { ...request.selection, files: own } })]
          : [];
      });
      const run = mergeRuns(await Promise.all(runs));
      // Two suites may have an id in common, such as a folder's.
      return { ...run, results: worstOfEach(run.results) };
    },
    warmUp(forMany) {
      for (const suite of suites) suite.warmUp?.(forMany);
    },
    vetBase(run) {
      for (const suite of suites) suite.vetBase?.(run);
    },
  };
}

export function noTestsFound(folder: string): SetupError {
  return new SetupError(
    "no_tests_found",
    `No tests were found in ${folder} for ${runnerNames.join(", ")}. Name the folder that holds them; for another runner, give its command with --test-cmd; or give a script with --public-test FILE.`,
  );
}
