import { basename, join } from "node:path";
import { fromJson, stringsAt } from "../../environment/manifests/data.ts";
import { once, unique } from "../../support/collections.ts";
import { foldersAbove } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { matching } from "../matching.ts";
import type { Word } from "./calls.ts";
import { mayHoldTests } from "./files.ts";
import type { Framework, Invocation } from "./framework.ts";
import { dependsOn, manifestIn, workspacesOf } from "./manifest.ts";
import { type Command, commandsOf } from "./scripts.ts";

/** Programs that go on to start the one named among their arguments. */
const wrappers = /^(nyc|c8|istanbul|node|tsx|ts-node(-esm)?|babel-node|dotenv|env-cmd|npm|pnpm|yarn|xvfb-run|timeout)$/;
const anyRunner = /^(_?mocha|ts-mocha|jest|vitest|react-scripts|tape|tap|ava|uvu|jasmine|lab|borp|--test)$/;
const loaders: Readonly<Record<string, string>> = {
  tsx: "--import=tsx",
  "ts-node": "--require=ts-node/register",
  "ts-node-esm": "--loader=ts-node/esm",
  "babel-node": "--require=@babel/register",
  "ts-mocha": "--require=ts-mocha",
};

export interface Plan {
  /** The script that they were found behind. */
  readonly script: string;
  readonly commands: readonly Command[];
  readonly invocations: readonly Invocation[];
}

function programOf({ text }: Word): string {
  return /node_modules\/(?!\.bin)([^/]+)\//.exec(text)?.[1] ?? basename(text);
}

/** Where among a command's words one of these programs is started, if one is. */
function positionOf(words: readonly Word[], isWanted: (program: string) => boolean): number {
  const programs = words.map(programOf);
  const at = programs.findIndex(
    (program, index) => isWanted(program) && !/^-(r|-require)$/.test(programs[index - 1] ?? ""),
  );
  return at === 0 || wrappers.test(programs[0] ?? "") ? at : -1;
}

/** The runner behind `npm test`; or, where that starts none that we know, behind a script like it or with none. */
export function planFor(framework: Framework, base: Snapshot): Plan | undefined {
  const behind = (script: string): Plan => {
    const commands = commandsOf(base, script);
    const all = commands.flatMap((command) => invocationOf(framework, command, base) ?? []);
    // A script often runs the same tests again for their coverage.
    return { script, commands, invocations: [...new Map(all.map((one) => [JSON.stringify(one), one])).values()] };
  };
  const plan = behind("test");
  if (plan.invocations.length > 0) return plan;
  if (plan.commands.some(({ words }) => positionOf(words, (program) => anyRunner.test(program)) >= 0)) return undefined;

  const others = Object.keys(manifestIn(base, "").scripts)
    .filter((name) => /^(tests?([:_-].+)?|unit(.?tests?)?|spec)$/.test(name) && !/watch|e2e|browser|debug/.test(name))
    .sort((a, b) => Number(b.includes("unit")) - Number(a.includes("unit")));
  const other = others.map(behind).find(({ invocations }) => invocations.length > 0);
  if (other) return other;
  const members = workspacesOf(base, "");
  const inMembers = members.flatMap((member) => commandsOf(base, "test", member));
  const theirs = inMembers.flatMap((command) => invocationOf(framework, command, base) ?? []);
  if (theirs.length > 0) return { ...plan, commands: inMembers, invocations: theirs };

  const program = framework.packages.find((name) => dependsOn(base, "", name));
  const hasTests = (): boolean =>
    [...base.paths].some((path) => mayHoldTests(path) && framework.declaresTests(base.text(path)));
  if (!program || !hasTests()) return undefined;
  const args = (framework.defaultArgs?.(base, "") ?? []).map((text) => ({ text, isGlob: false }));
  return { ...plan, invocations: [{ cwd: "", env: {}, flags: [], program, args }] };
}

function invocationOf(framework: Framework, command: Command, base: Snapshot): Invocation | undefined {
  const { cwd, env, words } = command;
  const names = [...framework.packages, ...(framework.aliases ?? [])];
  const named = words[positionOf(words, (program) => names.includes(program))];
  const start = named ?? framework.entryOf?.(command, base);
  if (!start) return undefined;
  const [before, after] = [words.slice(0, words.indexOf(start)), words.slice(words.indexOf(start) + 1)];
  const name = programOf(start);
  const [verb] = after.map(({ text }) => text);
  if (name === "react-scripts" ? verb !== "test" : name === "vitest" && /^(bench|typecheck|list)$/.test(verb ?? ""))
    return undefined;
  const program = named ? (framework.packages.find((one) => one === name) ?? framework.name) : start.text;
  const hasVerb = name === "react-scripts" || (name === "vitest" && /^(run|watch|dev)$/.test(verb ?? ""));
  const flags = [
    ...flagsIn(before, base, cwd),
    ...[...before, start].flatMap((word) => loaders[programOf(word)] ?? []),
  ];
  return { cwd, env, flags, program, args: withoutDropped(after.slice(+hasVerb), framework) };
}

/** Node's own flags, and the modules that a coverage tool would have loaded, such as a compiler. */
function flagsIn(before: readonly Word[], base: Snapshot, cwd: string): string[] {
  const texts = before.map(({ text }) => text);
  const node = before.findLastIndex((word) => programOf(word) === "node");
  const own =
    node < 0
      ? []
      : texts
          .splice(node)
          .slice(1)
          .filter((text) => !/^--(inspect|watch|$)/.test(text));
  if (!texts.includes("nyc")) return own;
  const files = [".nycrc", ".nycrc.json"].map((name) => fromJson(base.text(join(cwd, name))));
  const listed = [...files, manifestIn(base, cwd).nyc].flatMap((settings) => stringsAt(settings, "require"));
  const given = [...texts.join(" ").matchAll(/ (?:--require|-i)[ =](\S+)/g)].map(([, name]) => name);
  return [...unique([...listed, ...given]).map((name) => `--require=${name}`), ...own];
}

function withoutDropped(args: readonly Word[], { dropped }: Framework): Word[] {
  const [kept, rest]: [Word[], Word[]] = [[], [...args]];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [name = "", value] = word.text.split(/=(.*)/s, 2);
    const next = rest[0]?.text ?? "-";
    const isSwitch = name === "--" || dropped.flags.test(name);
    if (!isSwitch && !dropped.withValue.test(name)) kept.push(word);
    else if (value === undefined && (isSwitch ? /^(true|false|\d+)$/.test(next) : !next.startsWith("-"))) rest.shift();
  }
  return kept;
}

/** As `sh` would: to it `**` is `*`, and a glob that matches nothing goes to the runner as it is. */
export function expanded({ cwd, args }: Invocation, files: Snapshot): string[] {
  const places = once(() => unique([...files.paths].flatMap((path) => [path, ...foldersAbove(path)])));
  return args.flatMap(({ text, isGlob }) => {
    if (!isGlob || text.startsWith("-")) return [text];
    const found = matching(places(), [join(cwd, text).replaceAll("**", "*")], { nobrace: true });
    return found.length > 0 ? found.sort().map((path) => `./${path.slice(cwd ? cwd.length + 1 : 0)}`) : [text];
  });
}
