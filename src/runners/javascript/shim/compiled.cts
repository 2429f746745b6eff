import fs = require("node:fs");
import modules = require("node:module");
import path = require("node:path");
import vm = require("node:vm");
import channel = require("./channel.cjs");

import type { Session } from "node:inspector";

/** Knows what a transform made of each of the project's files, and the way back to the lines as they were written. */
interface Place {
  readonly file: string;
  readonly line: number;
}

/** From a row and a column of a script, both counted from 0. */
type Origins = (row: number, column: number) => Place | undefined;

const { readFileSync } = fs;
const { parse } = JSON;
const mapComment = /^\/\/# sourceMappingURL=(?:data:.*?base64,(\S+)|(\S+))\s*$/gm;
const seen = new Map<string, string>();
const originsByFile = new Map<string, Origins | undefined>();
const builtFiles = new Map<string, boolean>();
const stemOf = (file: string): string => path.basename(file, path.extname(file));
const changedStems = new Set([...channel.watched.keys()].map(stemOf));

function written(file: string): string {
  try {
    return readFileSync(`${channel.root}/${file}`, "utf8");
  } catch {
    // A script can be given any name.
    return "";
  }
}

function isBuilt(file: string): boolean {
  if (!builtFiles.has(file)) builtFiles.set(file, written(file).includes("//# sourceMappingURL="));
  return builtFiles.get(file) === true;
}

/** Notes each of the project's scripts as it is compiled. */
function follow(): void {
  const noting = (owner: object, name: string, nameAt: number): void => {
    const note = (args: unknown[]): unknown[] => {
      const named = args[nameAt] as string | { filename?: string; identifier?: string } | undefined;
      const file = channel.projectPath(typeof named === "object" ? (named?.filename ?? named?.identifier) : named);
      if (file !== undefined && typeof args[0] === "string") seen.set(file, args[0]);
      return args;
    };
    const original: (() => unknown) | undefined = Reflect.get(owner, name);
    const traps: ProxyHandler<() => unknown> = {
      apply: (target, self, args) => Reflect.apply(target, self, note(args)),
      construct: (target, args, maker) => Reflect.construct(target, note(args), maker),
    };
    if (original) Reflect.set(owner, name, new Proxy(original, traps));
  };
  for (const name of ["Script", "SourceTextModule", "runInThisContext"]) noting(vm, name, 1);
  noting(vm, "compileFunction", 2);
  noting(modules.prototype, "_compile", 1);
}

/** A loader of ES modules works in another thread, so only the debugger has its output. That is slow to start. */
function askDebugger(file: string): string | undefined {
  const session: Session = new (require("node:inspector").Session)();
  let [scriptId, text]: (string | undefined)[] = [];
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => {
    if (channel.projectPath(params.url) === file) scriptId = params.scriptId;
  });
  session.post("Debugger.enable");
  if (scriptId)
    session.post("Debugger.getScriptSource", { scriptId }, (_error, answer) => {
      text = answer?.scriptSource;
    });
  session.disconnect();
  return text;
}

/** The text that V8 ran for a file. `length` is that text's, where the caller knows it. */
function textOf(file: string, length?: number): string {
  const text = seen.get(file) ?? written(file);
  const isIt = length === undefined ? seen.has(file) || !/\.([cm]?ts|[jt]sx)$/.test(file) : text.length === length;
  const found = isIt ? undefined : askDebugger(file);
  if (found !== undefined) seen.set(file, found);
  return found ?? text;
}

let mapKeptApart = (_path: string): unknown => undefined;

/** For a runner that keeps its source maps out of the scripts. */
function findMapsWith(find: typeof mapKeptApart): void {
  mapKeptApart = find;
}

/** `undefined` where the text has no source map. */
function originsIn(file: string, text: string): Origins | undefined {
  const [, inline, beside] = [...text.matchAll(mapComment)].at(-1) ?? [];
  const json = beside ? written(path.join(path.dirname(file), beside)) : Buffer.from(inline ?? "", "base64").toString();
  try {
    const map = new modules.SourceMap(json ? parse(json) : mapKeptApart(`${channel.root}/${file}`));
    const { sources, sourceRoot } = map.payload;
    const folder = path.resolve(channel.root, path.dirname(file), sourceRoot ?? "");
    // Transforms name their input in all sorts of ways, but it can only be the file itself.
    const isTransformed = sources.length === 1 && !isBuilt(file);
    const fileOf = (source: string): string | undefined =>
      isTransformed ? file : channel.projectPath(source.startsWith("file:") ? source : path.resolve(folder, source));
    const files = new Map(sources.map((source) => [source, source === null ? undefined : fileOf(source)]));
    return (row, column) => {
      const { originalSource, originalLine }: Partial<modules.SourceMapping> = map.findEntry(row, column);
      const original = files.get(originalSource ?? "\0");
      return original === undefined ? undefined : { file: original, line: (originalLine ?? row) + 1 };
    };
  } catch {
    return undefined;
  }
}

/** Where a position in a file's script was written. Line 0 says that a transform has moved it and left no map. */
function placeOf(file: string, row: number, column: number): Place {
  if (!originsByFile.has(file)) {
    const text = textOf(file);
    const keepsLines = Math.abs(text.split("\n").length - written(file).split("\n").length) <= 2;
    originsByFile.set(file, originsIn(file, text) ?? (keepsLines ? undefined : () => undefined));
  }
  const origins = originsByFile.get(file);
  return origins ? (origins(row, column) ?? { file, line: 0 }) : { file, line: row + 1 };
}

/** Whether a file's script may hold the patch's code: it is a changed one, or what a build made of that. */
function holdsChange(file: string): boolean {
  return channel.watched.has(file) || (changedStems.has(stemOf(file)) && isBuilt(file));
}

function scriptsWithChanges(): string[] {
  return [...new Set([...channel.watched.keys(), ...[...seen.keys()].filter(holdsChange)])];
}

declare namespace compiled {
  export type { Place };
}

const compiled = { follow, findMapsWith, written, textOf, originsIn, placeOf, holdsChange, scriptsWithChanges };

export = compiled;
