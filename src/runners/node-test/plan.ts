import { basename, dirname, join, relative } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { projectNode } from "../../environment/node.ts";
import { isWithin } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Word } from "../javascript/calls.ts";
import { importsNodeTest, isTestByName } from "../javascript/files.ts";
import { manifestOf } from "../javascript/manifest.ts";
import { isBuild } from "../javascript/products.ts";
import { type Command, commandsOf } from "../javascript/scripts.ts";
import { matching } from "../matching.ts";
import { tapeEntryOf } from "../tape/entry.ts";

/** One `node --test` of the project's, taken apart. */
export interface Invocation {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly flags: readonly string[];
  /** Project files that the flags load before every test file. */
  readonly preloads: readonly string[];
  testFiles(files: Snapshot): string[];
}

export interface Plan {
  /** Commands that must run first, since the tests import what they produce. */
  readonly builds: readonly Command[];
  readonly invocations: readonly Invocation[];
}

const takesValue =
  /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file(-if-exists)?|disable-warning|test-(name-pattern|skip-pattern|reporter|reporter-destination|concurrency|timeout|shard|isolation|coverage-\w+)))$/;
/** These steer the parent process of `node --test`, whose place patchwarden takes. */
const parentsOwn =
  /^--(test|watch|test-(reporter.*|concurrency|shard|isolation|coverage-.*|update-snapshots)|experimental-test-(coverage|isolation))$/;

export function planTests(base: Snapshot): Plan | undefined {
  const commands = commandsOf(base);
  const invocations = commands.flatMap((command) => invocationOf(command, base) ?? []);
  const builds = commands.filter((command) => isBuild(command) && !invocationOf(command, base));
  if (invocations.length > 0)
    return { builds: builds.length > 0 ? builds : impliedBuild(base, invocations), invocations };
  const named = (files: Snapshot): string[] =>
    [...files.paths].filter((path) => isTestByName(path, runsTypeScript([])));
  const usingNodeTest = (files: Snapshot): string[] => named(files).filter((path) => importsNodeTest(files.text(path)));
  if (usingNodeTest(base).length === 0) return undefined;
  // With no script, the tests are what `node --test` finds. Behind a wrapper, some of those may be another framework's.
  const testFiles = commands.length === 0 ? named : usingNodeTest;
  return { builds: [], invocations: [{ cwd: "", env: {}, flags: [], preloads: [], testFiles }] };
}

/** Where the tests import a build that git ignores, and their script takes it for granted that somebody has made it. */
function impliedBuild(base: Snapshot, invocations: readonly Invocation[]): Command[] {
  const [folder = "", ...rest] = join(manifestOf(base.read("package.json")).main ?? ".").split("/");
  if (rest.length === 0 || [...base.paths].some((path) => isWithin(path, folder))) return [];
  const importsBuild = (file: string): boolean =>
    base.text(file).includes(`../${folder}`) || /["']\.\.\/?["']/.test(base.text(file));
  return invocations.some((invocation) => invocation.testFiles(base).some(importsBuild))
    ? commandsOf(base, "build")
    : [];
}

function runsTypeScript(flags: readonly string[]): boolean {
  return (
    satisfies(projectNode().version, "^22.18 || >=23.6") || flags.some((flag) => /tsx|ts-node|swc|-types$/.test(flag))
  );
}

function invocationOf(command: Command, base: Snapshot): Invocation | undefined {
  const { cwd, script, env, words } = command;
  // Coverage tools and their like come before the program that matters.
  const at = words.findIndex(({ text }) => /^(node|tsx)$/.test(basename(text)));
  if (at < 0) return undefined;
  const { options, positionals } = splitArguments(words.slice(at + 1));
  const underRunner = options.some(([name]) => name === "--test");
  const entry = join(cwd, positionals[0]?.text ?? "");
  const isLoneFile =
    !script.startsWith("pre") && base.paths.has(entry) && (isTestByName(entry) || importsNodeTest(base.text(entry)));
  if (!underRunner && (!isLoneFile || tapeEntryOf(command, base))) return undefined;

  const isWithheld = ([name, value = ""]: Option): boolean =>
    name === "--env-file" && !base.paths.has(join(cwd, value));
  const kept = options.filter((option) => !parentsOwn.test(option[0]) && !isWithheld(option));
  const loader = basename(words[at]?.text ?? "") === "tsx" ? ["--import=tsx"] : [];
  const flags = [
    ...loader,
    ...kept.flatMap(([name, value]) =>
      value === undefined ? [name] : name.startsWith("--") ? [`${name}=${value}`] : [name, value],
    ),
  ];
  const values = options.flatMap(([, value]) => (value ? [join(cwd, value), join(cwd, `${value}.js`)] : []));
  const targets = underRunner ? positionals : positionals.slice(0, 1);
  return {
    cwd,
    env,
    flags,
    preloads: values.filter((path) => base.paths.has(path)),
    testFiles: (files) => matchFiles([...files.paths], cwd, targets, runsTypeScript(flags)),
  };
}

type Option = readonly [name: string, value?: string];

function splitArguments(words: readonly Word[]): { options: Option[]; positionals: Word[] } {
  const [options, positionals, rest]: [Option[], Word[], Word[]] = [[], [], [...words]];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [name = "", value] = word.text.split(/=(.*)/s, 2);
    if (!name.startsWith("-")) positionals.push(word);
    else if (name !== "--") options.push([name, value ?? (takesValue.test(name) ? rest.shift()?.text : undefined)]);
  }
  return { options, positionals };
}

function matchFiles(paths: readonly string[], cwd: string, targets: readonly Word[], typeScript: boolean): string[] {
  const below = (folder: string): string[] =>
    paths.filter(
      (path) =>
        // Every test's path has this word, and the check is far cheaper than the rest.
        path.includes("test") &&
        (folder === "." || isWithin(path, folder)) &&
        isTestByName(relative(targets.length > 0 ? dirname(folder) : folder, path), typeScript),
    );
  const found = (targets.length > 0 ? targets : [{ text: ".", isGlob: false }]).flatMap(({ text, isGlob }) => {
    const target = join(cwd, text, ".");
    // To `sh`, `**` is `*`. A glob that matches nothing there reaches Node, which reads it in full.
    const byShell = isGlob ? matching(paths, [target.replaceAll("**", "*")]) : paths.filter((path) => path === target);
    const named = byShell.length > 0 ? byShell : below(target);
    return named.length > 0 ? named : matching(paths, [target]);
  });
  return [...new Set(found)].sort();
}
