import { basename } from "node:path";
import { unique } from "../../support/collections.ts";
import { matching } from "../matching.ts";
import type { Manifest } from "./manifest.ts";

export interface Word {
  readonly text: string;
  /** Whether the shell would expand it. */
  readonly isGlob: boolean;
}

/** A command that does nothing but run other scripts. */
export interface Call {
  readonly scripts: readonly string[];
  /** What it passes on to them. */
  readonly args: readonly Word[];
  /** The workspaces that it runs them in, as globs of names or folders. Absent: in one package. */
  readonly members?: readonly string[];
  /** That package's folder, where it is not this one. */
  readonly folder?: string;
}

const choosesMember = /^(-w|--workspace|-F|--filter|--scope)$/;
const choosesFolder = /^(--prefix|-C|--dir|--cwd)$/;
const everywhere = /^(--workspaces|-ws|--ws|-r|--recursive)$/;
const verbs = /^(run|run-script|run-many|workspaces|foreach|recursive)$/;

export function callIn(words: readonly Word[], { scripts }: Manifest): Call | undefined {
  const [program = "", ...rest] = words.map(({ text }) => text);
  const scriptsLike = (globs: readonly string[]): string[] =>
    unique(globs).flatMap((glob) => matching(Object.keys(scripts), [glob]));
  const names = rest.filter((word) => /^[^-]/.test(word));
  if (/^(npm-run-all2?|run-s|run-p)$/.test(program)) return { scripts: scriptsLike(names), args: [] };
  if (/^conc(urrently)?$/.test(program)) {
    const globs = names.flatMap((name) => /^(?:npm|pnpm|yarn)(?::| run | )([\w:*.-]+)/.exec(name)?.[1] ?? []);
    return { scripts: scriptsLike(globs), args: [] };
  }
  if (basename(program) === "node" && rest[0] === "--run") return { scripts: names.slice(0, 1), args: [] };
  return /^(npm|pnpm|yarn|bun|lerna|turbo|nx)$/.test(program)
    ? managersCall(program, words.slice(1), scripts)
    : undefined;
}

function managersCall(program: string, words: readonly Word[], own: Manifest["scripts"]): Call | undefined {
  const rest = [...words];
  const [members, args]: [string[], Word[]] = [[], []];
  let [script, folder]: (string | undefined)[] = [];
  let isEverywhere = /^(lerna|turbo|nx)$/.test(program);
  // Only these two hand a script whatever follows its name.
  const passesAll = /^(pnpm|yarn)$/.test(program);
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [name = "", given] = word.text.split(/=(.*)/s, 2);
    const value = (): string => given ?? rest.shift()?.text ?? "";
    if (name === "--") args.push(...rest.splice(0));
    else if (name === "-w" && program === "pnpm") continue;
    else if (choosesMember.test(name) || (name === "workspace" && !script)) members.push(value());
    else if (choosesFolder.test(name)) folder = value();
    else if (everywhere.test(name) || (name === "workspaces" && !script)) isEverywhere = true;
    else if (script) args.push(...(passesAll ? [word] : []));
    else if (/^--targets?$/.test(name)) script = value();
    else if (!name.startsWith("-") && !verbs.test(name)) script = name === "t" ? "test" : word.text;
  }
  const isElsewhere = isEverywhere || members.length > 0 || folder !== undefined;
  // pnpm takes a regular expression. Only its plain start is read, since it comes from the project.
  const [, start] = /^\/(?=.*\/$)\^?([\w:-]*)/.exec(script ?? "") ?? [];
  if (start !== undefined) return { scripts: Object.keys(own).filter((key) => key.startsWith(start)), args };
  // `yarn jest` runs a program, and so does `npm exec`.
  if (!script || script === "exec" || (passesAll && !isElsewhere && !Object.hasOwn(own, script))) return undefined;
  return { scripts: [script], args, folder, members: members.length > 0 ? members : isEverywhere ? ["**"] : undefined };
}
