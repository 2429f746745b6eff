import { isAbsolute, join, relative } from "node:path";
import { isWithin } from "../../support/places.ts";
import { parseSource, type Syntax } from "../../syntax/parse.ts";
import { fieldOf } from "../../syntax/walk.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { type Build, layerOf, moduleResult, type Tools } from "./build.ts";
import type { Contents } from "./compiler.ts";
import type { MainCompilation } from "./plan.ts";

/**
 * Makes a candidate's build from the base's by compiling only the changed files. It does so only where Maven would
 * make the same: nothing that other files can see has changed, and the base's form of these files, compiled in the
 * same way, gives Maven's own class files byte for byte.
 */
export class Recompiler {
  readonly #base: Snapshot;
  readonly #build: Build;
  readonly #tools: Tools;
  readonly #proven = new Map<string, Promise<Contents | undefined>>();
  #hasSentClasses = false;

  constructor(base: Snapshot, build: Build, tools: Tools) {
    this.#base = base;
    this.#build = build;
    this.#tools = tools;
  }

  /** `undefined` where it takes Maven. */
  async build(files: Snapshot): Promise<Build | undefined> {
    const changed = files.changedSince(this.#base);
    for (const path of changed) if (!(await keepsOutline(path, this.#base, files))) return undefined;

    const products = new Map(this.#build.products);
    for (const [compilation, paths] of Map.groupBy(changed, (path) => this.#compilationOf(path))) {
      const output = compilation?.settings.outputDirectory;
      if (!compilation || !output) return undefined;
      const old = await this.#classesOnBase(paths, compilation, this.#local(output));
      const fresh = old && (await this.#compile(paths, files, compilation));
      if (!old || fresh === undefined) return undefined;
      if (typeof fresh === "string") return this.#failure(compilation, fresh);
      for (const path of old.keys()) products.delete(join(this.#local(output), path));
      for (const [path, state] of layerOf(fresh, this.#local(output))) products.set(path, state);
    }
    return { ...this.#build, products };
  }

  /** Only javac's word on the source is an answer, and not its ending for some other cause. */
  #failure({ folder }: MainCompilation, log: string): Build | undefined {
    const errors = /(?<=\/sources\/).*\.java:\d+: error:[\s\S]*/.exec(log)?.[0];
    const results = errors && [moduleResult(this.#local(folder), errors.replace(/^\/.*\/sources\//gm, ""))];
    return results ? { ...this.#build, plan: undefined, results } : undefined;
  }

  #compilationOf(path: string): MainCompilation | undefined {
    const [only, another] = (this.#build.plan?.compilations ?? []).filter(({ settings }) =>
      settings.compileSourceRoots.some((root) => isWithin(path, this.#local(root))),
    );
    return another ? undefined : only;
  }

  #classesOnBase(paths: string[], compilation: MainCompilation, output: string): Promise<Contents | undefined> {
    const isMavens = ([path, content]: [string, Buffer]): boolean =>
      this.#build.products.get(join(output, path))?.content.equals(content) === true;
    const key = paths.toSorted().join("\0");
    const proof =
      this.#proven.get(key) ??
      this.#compile(paths, this.#base, compilation).then((made) =>
        typeof made !== "string" && [...made].every(isMavens) ? made : undefined,
      );
    this.#proven.set(key, proof);
    return proof;
  }

  async #compile(
    paths: string[],
    from: Snapshot,
    { classPath, settings }: MainCompilation,
  ): Promise<Contents | string> {
    const classes = [...(this.#hasSentClasses ? [] : this.#build.products)].filter(([path]) =>
      /\.(class|jar)$/.test(path),
    );
    this.#hasSentClasses = true;
    return await this.#tools.compiler.compile({
      options: ["-cp", classPath.map((path) => this.#local(path)).join(":"), ...optionsOf(settings)],
      sources: new Map(paths.map((path) => [path, from.read(path)?.content ?? Buffer.alloc(0)])),
      files: new Map(classes.flatMap(([path, state]) => (state ? [[path, state.content]] : []))),
    });
  }

  #local(path: string): string {
    const { folder } = this.#tools.workshop.target;
    return isAbsolute(path) && isWithin(path, folder) ? relative(folder, path) : path;
  }
}

/** Only those that shape a class file. Another could name a compiler plugin, which is code. */
function optionsOf(settings: MainCompilation["settings"]): string[] {
  const { source, target, release, encoding, debug, debuglevel, parameters, compilerArgs, compilerArgument } = settings;
  const pair = (flag: string, value: string | undefined): string[] => (value ? [flag, value] : []);
  return [
    ...(release ? pair("--release", release) : [...pair("-source", source), ...pair("-target", target)]),
    ...pair("-encoding", encoding),
    ...(debug ? [debuglevel ? `-g:${debuglevel}` : "-g"] : []),
    ...(parameters ? ["-parameters"] : []),
    ...[...compilerArgs, compilerArgument ?? ""].filter((flag) =>
      /^(-parameters|-g(:.*)?|--enable-preview)$/.test(flag),
    ),
  ];
}

/** Whether no other file could compile differently for this edit. Constants count, since javac copies them. */
export async function keepsOutline(path: string, base: Snapshot, files: Snapshot): Promise<boolean> {
  const states = [base.read(path), files.read(path)];
  // Lombok writes code from private members too.
  if (
    !path.endsWith(".java") ||
    states.some((state) => !state || state.mode === "symlink" || state.content.includes("lombok"))
  )
    return false;
  const [was, now] = await Promise.all([base, files].map((side) => parseSource(path, side.text(path))));
  return was !== undefined && now !== undefined && outlineOf(was) === outlineOf(now);
}

function outlineOf(root: Syntax): string {
  const isImport = ({ type }: Syntax): boolean => type === "import_declaration";
  const words = root.children.filter((node) => !isImport(node)).flatMap(visibleWords);
  const matters = ({ text }: Syntax): boolean => /\*/.test(text) || words.includes(/\b(\w+)\s*;/.exec(text)?.[1] ?? "");
  return [
    ...root.children
      .filter(isImport)
      .filter(matters)
      .map(({ text }) => text),
    ...words,
  ].join(" ");
}

function visibleWords(node: Syntax): string[] {
  if (/comment$|^static_initializer$/.test(node.type)) return [];
  if (/^(method|constructor)_declaration$/.test(node.type)) {
    const isPrivate = node.children.some(({ type, text }) => type === "modifiers" && /\bprivate\b/.test(text));
    const body = fieldOf(node, "body");
    return isPrivate ? [] : node.children.filter((child) => child !== body).flatMap(visibleWords);
  }
  // Punctuation is missing from the tree, and in a constant it counts.
  return node.children.length === 0 || node.field === "value"
    ? [node.text, ...(node.text.match(/\w+/g) ?? [])]
    : node.children.flatMap(visibleWords);
}
