import { dirname, join } from "node:path";
import { unique } from "../../support/collections.ts";
import { foldersAbove } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import { mayHoldTests } from "./files.ts";
import type { Plan } from "./invocations.ts";
import { manifestIn, workspacesOf } from "./manifest.ts";
import { type Command, commandsOf } from "./scripts.ts";

const outputFolder = /^(.*?\/)??\.?(dist|build|out|lib|cjs|esm|es|umd|compiled)(-\w+)?(?=\/|$)/;
const specifier = /(?:require\(|import\(|from|import)\s*["']([^"'\n]{1,1000})["']/g;
const endings = ["", ".js", ".ts", ".json", ".jsx", ".tsx", ".mjs", ".cjs"];
const besideBuild = /doc|lint|size|format|test|check/;
const startsPrograms = /["'](node:)?(child_process|execa|tinyexec|cross-spawn)["']/;

export interface Builds {
  readonly commands: readonly Command[];
  /** Where an alias may lead the tests' imports to the source: the paths that they would otherwise need. */
  readonly unlessUnused: readonly string[];
}

export function isBuild({ script, callers = [], words }: Command): boolean {
  const texts = words.map(({ text }) => text);
  if (texts.some((text) => /^--no-?emit$/i.test(text))) return false;
  const scripts = [script, ...(besideBuild.test(script) ? [] : callers)];
  return (
    scripts.some((name) => /^(pre|post)?(build|compile)\b/.test(name)) ||
    /^(tsc|tsup|tsdown|esbuild|rollup|babel|swc)$/.test(texts[0] ?? "")
  );
}

/** The build steps that the tests need. These runners mostly compile the source themselves, and then need none. */
export function buildsFor(
  { commands, invocations }: Plan,
  base: Snapshot,
  target: Pick<Target, "ignoredAmong">,
): Builds {
  const own = commands.filter(isBuild);
  const folders = new Set([...base.paths].flatMap(foldersAbove));
  const isOutput = (folder: string): boolean => {
    if (!folders.has(folder)) return !["", ".js", ".ts"].some((ending) => base.has(folder + ending));
    // A build that is committed is as stale for a candidate as one that is ignored.
    return own.length > 0 && folders.has(join(dirname(folder), "src"));
  };
  const outputsAmong = (paths: readonly string[]): string[] =>
    unique(paths.flatMap((path) => outputFolder.exec(path)?.[0] ?? [])).filter(isOutput);
  const tests = [...base.paths].filter((path) => mayHoldTests(path) && !path.includes("fixture"));
  const given = invocations.flatMap(({ cwd, program, args }) =>
    [program, ...args.map(({ text }) => text)].filter((text) => text.includes("/")).map((text) => join(cwd, text)),
  );
  // With no build in it, the script takes it for granted that somebody has made one.
  const steps = own.length > 0 ? own : commandsOf(base, "build").filter(({ script }) => !besideBuild.test(script));
  const isSure =
    outputsAmong(given).length > 0 || (own.length > 0 && tests.some((file) => startsPrograms.test(base.text(file))));
  if (isSure) return { commands: steps, unlessUnused: [] };
  const paths = unique(importedBy(tests, base)).filter(
    (path) => !path.startsWith("..") && !path.includes("node_modules"),
  );
  // Output need not have a folder of its own: `babel src -d .` writes beside the manifest.
  const strays = paths.filter(
    (path) =>
      !outputFolder.test(path) &&
      !folders.has(path) &&
      !endings.some((ending) => base.has(path.replace(/\.js$/, "") + ending)),
  );
  const ignored =
    strays.length > 0 && steps.length > 0 ? target.ignoredAmong(strays.flatMap((path) => [path, `${path}.js`])) : [];
  const imported = [...outputsAmong(paths), ...ignored];
  return imported.length > 0 && steps.length > 0
    ? { commands: steps, unlessUnused: imported }
    : { commands: [], unlessUnused: [] };
}

/** The paths in the project that these files import, with a package's entry in place of its name or folder. */
function importedBy(files: readonly string[], base: Snapshot): string[] {
  const entries = new Map<string, string>();
  for (const folder of ["", ...workspacesOf(base, "")]) {
    const { name, main, exports } = manifestIn(base, folder);
    const [exported] = /(?<=")\.\/[^"]+(?<!\.d)\.[cm]?[jt]s(?=")/.exec(JSON.stringify(exports ?? "")) ?? [];
    entries.set(join(folder, "."), join(folder, main ?? exported ?? "."));
    entries.set(`:${name}`, join(folder, exported ?? main ?? "."));
  }
  return files.flatMap((file) =>
    [...base.text(file).matchAll(specifier)].flatMap(([, name = ""]) => {
      const path = name.startsWith(".") ? join(dirname(file), name, ".") : undefined;
      return entries.get(path ?? `:${name}`) ?? path ?? [];
    }),
  );
}
