import { basename, dirname, join } from "node:path";
import type { FileChange } from "../../patch/change.ts";
import { unique } from "../../support/collections.ts";
import { type Snapshot, textOf } from "../../target/snapshot.ts";
import type { HarnessRules } from "../runner.ts";
import { callsGlobals, hasTestSuffix, mayHoldTests } from "./files.ts";
import type { Framework } from "./framework.ts";
import type { Plan } from "./invocations.ts";
import { manifestIn } from "./manifest.ts";
import { changeToPackage, isAFixture } from "./rules.ts";

const transformsSettings = /^(babel\.config\.\w+|\.babelrc(\.\w+)?|\.swcrc|\.nycrc(\.json)?)$/;
const typeScriptsSettings = /^tsconfig(\..+)?\.json$/;
/** A line of a `tsconfig.json` that cannot change what a test loads or checks. */
const harmlessLine =
  /^(\/\/.*|"(target|lib|outDir|declaration\w*|sourceMap|removeComments|downlevelIteration|resolveJsonModule)"\s*:\s*("[^"]*"|\w+|\[[^\]]*\]))?$/;
const loadingKeys =
  /\b(?:setupFiles(?:AfterEnv)?|global(?:Setup|Teardown)|(?:testE|e)nvironment|snapshot(?:Serializers|Resolver)|transform|resolver|preset|test(?:Runner|Sequencer)|require|import|loader|file|config|opts|ui|r|c)["']?(?:[ \t]*[:=]| )[ \t]*(?![ \t])(\[[^\]]*|\{[^}]*|(?:\s+- .*)+|[^\s,]+)|(?:from\s+|require\()["'](\.[^"']*)/g;
const setUpName = /(^|\/)((jest|vitest|mocha)[._-]?setup|setup[._-]?(tests?|jest|vitest))[\w.-]*\.[cm]?[jt]sx?$/i;
const endings = ["", ".js", ".cjs", ".mjs", ".ts", ".mts", ".cts", ".json", "/index.js", "/index.ts"];

/** The text of all the runner's settings, each with the folder that its paths start from. */
export function settingsOf(framework: Framework, { invocations }: Plan, base: Snapshot): [string, string][] {
  const files = [...base.paths].filter((path) => framework.settingsFiles.test(basename(path)) && !/fixture/.test(path));
  return [
    ...files.map((path): [string, string] => [dirname(path.replace(/test\/mocha\.opts$/, "x")), base.text(path)]),
    ...invocations.flatMap(({ cwd, env, flags, args }): [string, string][] => [
      [cwd, [env.NODE_OPTIONS, ...flags, ...args.map(({ text }) => text)].join(" ")],
      [cwd, JSON.stringify(framework.manifestKeys.map((key) => manifestIn(base, cwd)[key]))],
    ]),
  ];
}

/** A set-up file imports the source, which does not become the harness by that. */
function isSettings(path: string, text: string): boolean {
  return /config|rc\b|opts/.test(basename(path)) || /\b(setupFiles|globalSetup)/.test(text);
}

/** The project's files that these settings have the runner load, and those that they load in turn. */
function filesNamedIn(settings: readonly [string, string][], base: Snapshot, found = new Set<string>()): Set<string> {
  for (const [folder, text] of settings) {
    const words = [...text.matchAll(loadingKeys)].flatMap(
      ([, ...values]) =>
        values
          .join(" ")
          .replaceAll("<rootDir>", ".")
          .match(/[\p{L}\d_./@-]{1,1000}/gu) ?? [],
    );
    const paths = unique(words).flatMap(
      (word) => endings.map((ending) => join(folder, word + ending)).find((path) => base.has(path)) ?? [],
    );
    // A project may well run its tests with the very plugin that it makes.
    const isSubject = (path: string): boolean =>
      /(^|\/)(src|lib)\/|^index\.|package\.json$/.test(path) && !/setup|test|spec|mock/i.test(path);
    for (const path of paths.filter((one) => !found.has(one) && !isSubject(one))) {
      found.add(path);
      if (isSettings(path, base.text(path))) filesNamedIn([[dirname(path), base.text(path)]], base, found);
    }
  }
  return found;
}

function altersCompiling({ before, after }: FileChange): boolean {
  const [was, now] = [before, after].map((state) =>
    textOf(state)
      .split("\n")
      .map((line) => line.trim().replace(/,$/, ""))
      .filter((line) => !harmlessLine.test(line))
      .join("\n"),
  );
  return was !== now;
}

export function frameworkRules(framework: Framework, plan: Plan, base: Snapshot): HarnessRules {
  const loaded = filesNamedIn(settingsOf(framework, plan, base), base);
  const entries = new Set(plan.invocations.map(({ cwd, program }) => join(cwd, program)));
  const keys = [...framework.manifestKeys, "babel", "ts-node", "nyc"];
  return {
    holdsTests: (path, text) =>
      hasTestSuffix(path) || (mayHoldTests(path) && (framework.declaresTests(text()) || callsGlobals(text()))),
    isSupport: (path) => /\.snap$/.test(path) || setUpName.test(path) || entries.has(path),
    reconfigures(change, patched, baseRun) {
      const { path, before } = change;
      const name = basename(path);
      // The shim tells of a set-up file as one that is read by no file of the project's.
      if (loaded.has(path) || baseRun.reads.some((read) => read.by === "" && read.path === path))
        return `${framework.name} is told to load it around the tests`;
      if (!isAFixture(path, baseRun) || path.endsWith("test/mocha.opts")) {
        if (framework.settingsFiles.test(name)) return `it holds ${framework.name}'s settings`;
        const compilesTests =
          baseRun.results.some(({ file }) => /\.[cm]?tsx?$/.test(file)) ||
          plan.commands.some(({ words }) => words[0]?.text === "tsc");
        if (
          transformsSettings.test(name) ||
          (typeScriptsSettings.test(name) && compilesTests && altersCompiling(change))
        )
          return "it changes how the tests and the source are compiled";
      }
      const takenUp = before ? undefined : framework.takesUp?.(path, patched);
      return takenUp ?? changeToPackage(change, { base, patched, baseRun, script: plan.script, keys });
    },
  };
}
