import { dirname, join } from "node:path";
import { foldersAbove } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { mayHoldTests } from "./files.ts";
import type { Plan } from "./invocations.ts";
import { manifestIn, workspacesOf } from "./manifest.ts";
import { type Command, commandsOf } from "./scripts.ts";

const outputFolder = /(^|\/)\.?(dist|build|out|lib|cjs|esm|es|umd|compiled)(-\w+)?(\/|$)/;
const specifier = /(?:require\(|import\(|from|import)\s*["']([^"'\n]+)["']/g;

export function isBuild({ script, words }: Command): boolean {
  const texts = words.map(({ text }) => text);
  if (texts.some((text) => /^--no-?emit$/i.test(text))) return false;
  return (
    /^(pre|post)?(build|compile)\b/.test(script) || /^(tsc|tsup|tsdown|esbuild|rollup|babel|swc)$/.test(texts[0] ?? "")
  );
}

/** The build steps that the tests need. These runners mostly compile the source themselves, and then need none. */
export function buildsFor(
  { commands, invocations }: Plan,
  base: Snapshot,
  isRunner: (one: Command) => boolean,
): Command[] {
  const folders = new Set([...base.paths].flatMap(foldersAbove));
  const isAbsent = (path: string): boolean => {
    const [top = ""] = outputFolder.exec(path) ? [path.slice(0, endOfOutput(path))] : [];
    return top !== "" && !folders.has(top) && !["", ".js", ".ts"].some((ending) => base.has(top + ending));
  };
  // A build that is committed is as stale for a candidate as one that is ignored.
  const isCommitted = (path: string): boolean =>
    outputFolder.test(path) &&
    !/(^|\/)src\//.test(path) &&
    folders.has(join(dirname(path.slice(0, endOfOutput(path))), "src"));
  const used = [
    ...invocations
      .flatMap(({ cwd, program, args }) => [program, ...args.map(({ text }) => text)].map((text) => join(cwd, text)))
      .filter((path) => path.includes("/")),
    ...importedByTests(base),
  ];
  const own = commands.filter((command) => isBuild(command) && !isRunner(command));
  if (own.length > 0) return used.some((path) => isAbsent(path) || isCommitted(path)) ? own : [];
  // The script takes it for granted that somebody has made the build.
  const isChore = ({ script }: Command): boolean => /doc|lint|size|format|test/.test(script);
  return used.some(isAbsent) ? commandsOf(base, "build").filter((command) => !isChore(command)) : [];
}

function endOfOutput(path: string): number {
  const match = outputFolder.exec(path);
  return match ? match.index + match[0].replace(/\/$/, "").length : 0;
}

/** The paths in the project that the tests import, with a package's entry in place of its name or folder. */
function importedByTests(base: Snapshot): string[] {
  const entries = new Map<string, string>();
  for (const folder of ["", ...workspacesOf(base, "")]) {
    const { name, main, exports } = manifestIn(base, folder);
    const [exported] = /\.\/[^"]+(?<!\.d)\.[cm]?[jt]s(?=")/.exec(JSON.stringify(exports ?? "")) ?? [];
    const entry = join(folder, main ?? exported ?? ".");
    entries.set(join(folder, "."), entry).set(`:${name}`, join(folder, exported ?? main ?? "."));
  }
  return [...base.paths].filter(mayHoldTests).flatMap((file) =>
    [...base.text(file).matchAll(specifier)].flatMap(([, name = ""]) => {
      const path = name.startsWith(".") ? join(dirname(file), name, ".") : undefined;
      return entries.get(path ?? `:${name}`) ?? (path?.includes("fixture") ? [] : (path ?? []));
    }),
  );
}
