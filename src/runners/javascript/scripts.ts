import { basename, join } from "node:path";
import picomatch from "picomatch";
import { type ParseEntry, parse as parseShell, quote } from "shell-quote";
import { z } from "zod";
import type { FileState } from "../../patch/change.ts";
import { parseJson } from "../../support/json.ts";
import type { Snapshot } from "../../target/snapshot.ts";

const manifestSchema = z.looseObject({
  name: z.string().optional().catch(undefined),
  main: z.string().optional().catch(undefined),
  scripts: z.record(z.string(), z.string()).catch({}),
  workspaces: z.array(z.string()).catch([]),
});

export type Manifest = z.output<typeof manifestSchema>;

/** A broken manifest reads as an empty one: Node reports it, as a failure that a patch can fix. */
export function manifestOf(file: FileState | undefined): Manifest {
  const parsed = file && parseJson(file.content, manifestSchema);
  return parsed && "value" in parsed ? parsed.value : manifestSchema.parse({});
}

export interface Word {
  readonly text: string;
  /** Whether the shell would expand it. */
  readonly isGlob: boolean;
}

/** One program that `npm test` comes to run. */
export interface Command {
  /** The package's folder. */
  readonly cwd: string;
  /** The name of the script that holds it. */
  readonly script: string;
  readonly env: Readonly<Record<string, string>>;
  readonly words: readonly Word[];
}

/** The commands behind a script, in order, through its `pre` script, the scripts that it calls, and workspaces. */
export function commandsOf(files: Snapshot, script = "test", cwd = "", calling: readonly string[] = []): Command[] {
  const manifest = manifestOf(files.read(join(cwd, "package.json")));
  const step = join(cwd, script);
  if (calling.includes(step)) return [];
  const inWorkspaces = (name: string): Command[] =>
    workspacesOf(files, cwd, manifest).flatMap((folder) => commandsOf(files, name, folder, [...calling, step]));
  if (!Object.hasOwn(manifest.scripts, script)) return script === "test" ? inWorkspaces(script) : [];

  return [`pre${script}`, script].flatMap((name) =>
    splitCommands(manifest.scripts[name] ?? "", cwd, name).flatMap((command) => {
      const called = scriptsCalledBy(command, manifest);
      const everywhere = command.words.some(({ text }) => /^(--workspaces|-ws|--ws|-r|--recursive)$/.test(text));
      if (!called) return [command];
      const inner = called.flatMap((next) =>
        everywhere ? inWorkspaces(next) : commandsOf(files, next, cwd, [...calling, step]),
      );
      return inner.map((one) => ({ ...one, env: { ...command.env, ...one.env } }));
    }),
  );
}

/** The text of `test` and of every script that it reaches. A change to any of them is a change to how tests run. */
export function testScripts(manifest: Manifest, name = "test", found = new Map<string, string>()): Map<string, string> {
  for (const part of [`pre${name}`, name, `post${name}`]) {
    const text = Object.hasOwn(manifest.scripts, part) ? manifest.scripts[part] : undefined;
    if (text === undefined || found.has(part)) continue;
    found.set(part, text);
    const called = splitCommands(text, "", part).flatMap((command) => scriptsCalledBy(command, manifest) ?? []);
    for (const next of called) testScripts(manifest, next, found);
  }
  return found;
}

export function shellLine({ cwd, env, words }: Command): string {
  const start = quote(["env", ...Object.entries(env).map((entry) => entry.join("="))]);
  const line = words.map(({ text, isGlob }) => (isGlob ? text : quote([text]))).join(" ");
  return `(cd ${quote([`./${cwd}`])} && PATH="$PWD/node_modules/.bin:$PATH" ${start} ${line})`;
}

function workspacesOf(files: Snapshot, cwd: string, { workspaces }: Manifest): string[] {
  const isManifest = picomatch(workspaces.map((pattern) => join(cwd, pattern, "package.json")));
  return [...files.paths].filter((path) => isManifest(path)).map((path) => path.slice(0, -"/package.json".length));
}

function scriptsCalledBy({ words }: Command, { scripts }: Manifest): string[] | undefined {
  const [program = "", ...rest] = words.map(({ text }) => text);
  const names = rest.filter((word) => /^[^-]/.test(word));
  if (/^(npm-run-all2?|run-s|run-p)$/.test(program))
    return names.flatMap((name) => Object.keys(scripts).filter((key) => picomatch.isMatch(key, name)));
  if (basename(program) === "node" && rest[0] === "--run") return names.slice(0, 1);
  if (!/^(npm|pnpm|yarn)$/.test(program) || names[0] === "exec") return undefined;
  return (/^run(-script)?$/.test(names[0] ?? "") ? names.slice(1) : names)
    .slice(0, 1)
    .map((name) => (name === "t" ? "test" : name));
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
  return groups.flatMap((group) => {
    const start = group.findIndex(({ text }) => !/^\w+=|^(cross-env|env|npx)$/.test(text));
    const assignments = group
      .slice(0, start)
      .flatMap(({ text }) => (text.includes("=") ? [text.split(/=(.*)/s, 2)] : []));
    return start < 0 ? [] : [{ cwd, script, env: Object.fromEntries(assignments), words: group.slice(start) }];
  });
}

function parseLine(line: string): ParseEntry[] {
  try {
    return parseShell(line);
  } catch {
    // Shell syntax beyond simple commands: the test files are then found by their names.
    return [];
  }
}
