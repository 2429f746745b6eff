import { join } from "node:path";
import { type ParseEntry, parse as parseShell, quote } from "shell-quote";
import { SetupError } from "../../support/errors.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { matching } from "../matching.ts";
import { type Call, callIn, type Word } from "./calls.ts";
import { type Manifest, manifestIn, workspacesOf } from "./manifest.ts";

const deepestCalls = 12;
const mostCalls = 10_000;
/** Linux starts no longer command. */
const longestScript = 128 * 1024;

/** One program that `npm test` comes to run. */
export interface Command {
  /** The package's folder. */
  readonly cwd: string;
  /** The name of the script that holds it. */
  readonly script: string;
  /** The scripts by way of which that one is reached. */
  readonly callers?: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly words: readonly Word[];
}

/** The commands behind a script, in order, through its `pre` script, the scripts that it calls, and workspaces. */
export function commandsOf(files: Snapshot, script = "test", cwd = ""): Command[] {
  return commandsUnder(files, script, cwd, [], { calls: 0 });
}

function commandsUnder(
  files: Snapshot,
  script: string,
  cwd: string,
  calling: readonly string[],
  tally: { calls: number },
): Command[] {
  if (++tally.calls > mostCalls) {
    throw new SetupError(
      "input_too_large",
      `The scripts in package.json call each other over ${mostCalls} times. Give the tests' own command with --test-cmd.`,
    );
  }
  const manifest = manifestIn(files, cwd);
  const step = join(cwd, script);
  if (calling.includes(step) || calling.length > deepestCalls) return [];
  const follow = (call: Call, from: string): Command[] =>
    call.scripts.flatMap((name) =>
      foldersOf(call, files, from).flatMap((folder) => {
        const inner = commandsUnder(files, name, folder, [...calling, step], tally);
        return inner.map((one, at) =>
          at === inner.length - 1 ? { ...one, words: [...one.words, ...call.args] } : one,
        );
      }),
    );
  if (!Object.hasOwn(manifest.scripts, script))
    return script === "test" ? follow({ scripts: [script], args: [], members: ["**"] }, cwd) : [];

  return [`pre${script}`, script, ...(script === "build" ? ["postbuild"] : [])].flatMap((name) =>
    splitCommands(manifest.scripts[name] ?? "", cwd, name).flatMap((command) => {
      const call = callIn(command.words, manifestIn(files, command.cwd));
      return call
        ? follow(call, command.cwd).map((one) => ({
            ...one,
            env: { ...command.env, ...one.env },
            callers: [name, ...(one.callers ?? [])],
          }))
        : [command];
    }),
  );
}

function foldersOf({ members, folder = "" }: Call, files: Snapshot, cwd: string): string[] {
  if (!members) return [inFolder(cwd, folder)];
  const globs = members.filter((one) => /^[^!]/.test(one)).map((one) => one.replace(/^\.\/|\.\.\.$/g, "") || "**");
  const namesOf = (member: string): string[] => [member, manifestIn(files, member).name || member];
  const all = workspacesOf(files, cwd);
  const chosen = new Set(matching(all.flatMap(namesOf), globs.length > 0 ? globs : ["**"]));
  return all.filter((member) => namesOf(member).some((name) => chosen.has(name)));
}

/** A folder outside the project has no scripts of its. */
function inFolder(cwd: string, folder: string): string {
  const path = join(cwd, folder, ".");
  return path === "." ? "" : path.startsWith("..") || folder.startsWith("/") ? cwd : path;
}

/** The text of `test` and of every script that it reaches. A change to any of them is a change to how tests run. */
export function testScripts(manifest: Manifest, script = "test"): Map<string, string> {
  const [reached, found] = [new Set(["test", script]), new Map<string, string>()];
  for (const name of reached) {
    for (const part of [`pre${name}`, name, `post${name}`]) {
      const text = Object.hasOwn(manifest.scripts, part) ? manifest.scripts[part] : undefined;
      if (text === undefined) continue;
      found.set(part, text);
      for (const { words } of splitCommands(text, "", part))
        for (const next of callIn(words, manifest)?.scripts ?? []) reached.add(next);
    }
  }
  return found;
}

export function shellLine({ cwd, env, words }: Command): string {
  const start = quote(["env", ...Object.entries(env).map((entry) => entry.join("="))]);
  const line = words.map(({ text, isGlob }) => (isGlob ? text : quote([text]))).join(" ");
  return `(cd ${quote([`./${cwd}`])} && PATH="$PWD/node_modules/.bin:$PATH" ${start} ${line})`;
}

function splitCommands(line: string, cwd: string, script: string): Command[] {
  const groups: Word[][] = [[]];
  let redirected = false;
  for (const entry of parseLine(line)) {
    const operator = typeof entry === "object" && "op" in entry && entry.op !== "glob" ? entry.op : undefined;
    if (operator && /[<>]/.test(operator)) redirected = true;
    else if (operator) groups.push([]);
    else if (redirected) redirected = false;
    else if (typeof entry === "string") groups.at(-1)?.push({ text: entry, isGlob: false });
    else if ("pattern" in entry) groups.at(-1)?.push({ text: entry.pattern, isGlob: true });
  }
  let here = cwd;
  const exported: string[][] = [];
  return groups.flatMap((group) => {
    if (group[0]?.text === "cd") here = inFolder(here, group[1]?.text ?? "");
    const start = group.findIndex(
      ({ text }) => !/^\w+=|^(cross-env(-shell)?|env|npx|export|--no(-install)?)$/.test(text),
    );
    const assignments = group
      .slice(0, start < 0 ? undefined : start)
      .flatMap(({ text }) => (text.includes("=") ? [text.split(/=(.*)/s, 2)] : []));
    const env = Object.fromEntries([...exported, ...assignments]);
    if (group[0]?.text === "export") exported.push(...assignments);
    return start < 0 || group[0]?.text === "cd" ? [] : [{ cwd: here, script, env, words: group.slice(start) }];
  });
}

function parseLine(line: string): ParseEntry[] {
  try {
    // The parser would take the 2 of `2>&1` for an argument.
    return line.length > longestScript ? [] : parseShell(line.replace(/(?<=\s)\d(?=[<>])/g, ""));
  } catch {
    // Shell syntax beyond simple commands: the test files are then found by their names.
    return [];
  }
}
