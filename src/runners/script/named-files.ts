import { basename, dirname, join } from "node:path";
import { unique } from "../../support/collections.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { matching } from "../matching.ts";

/** The files that a program reads without being told to. */
const implied: readonly (readonly [RegExp, RegExp])[] = [
  [/^g?make$/, /^(GNUmakefile|[Mm]akefile(\.\w+)?|.*\.mk)$/],
  [/^(cmake|ctest)$/, /^(CMakeLists\.txt|CMakePresets\.json|.*\.cmake)$/],
  [/^meson$/, /^meson(\.build|_options\.txt|\.options)$/],
  [/^gradlew?$/, /\.gradle(\.kts)?$|^gradle(-wrapper)?\.(properties|jar)$/],
  [/^just$/, /^\.?[Jj]ustfile$/],
  [/^task$/, /^Taskfile\.ya?ml$/],
  [/^rake$/, /^Rakefile$|\.rake$/],
  [/^rspec$/, /^\.rspec$/],
  [/^phpunit$/, /^phpunit(\.dist)?\.xml(\.dist)?$/],
  [/^prove$/, /^\.proverc$/],
  [/^tox$/, /^tox\.(ini|toml)$/],
  [/^nox$/, /^noxfile\.py$/],
  [/^mix$/, /^mix\.exs$/],
  [/^sbt$/, /\.sbt$/],
  [/^dotnet$/, /\.(runsettings|[cf]sproj|props|targets)$/],
  [/^bazel(isk)?$/, /^(BUILD(\.bazel)?|\.bazelrc|.*\.bzl)$/],
];
/** What a compiler is given is the source under test, unless it is named like a test. */
const compiled = /\.(c|cc|cpp|cxx|h|hpp|java|kt|rs|go|cs|swift|zig|hs|ml|f90)$/;
const forTesting =
  /(^|[/._-])(tests?|testing|specs?|checks?|expected|golden|assert\w*|runner|runtests|verify)([/._-]|$)/i;

/** The words of shell text or of a build file. A quoted one may have spaces. */
export function wordsIn(text: string): string[] {
  const quoted = [...text.matchAll(/"([^"\n]{1,1000})"|'([^'\n]{1,1000})'/g)].map(
    ([, double, single]) => double ?? single ?? "",
  );
  const bare = (text.match(/(?:\\ |[^\s"'`;&|<>()={},]){1,1000}/g) ?? []).map((word) => word.replaceAll("\\ ", " "));
  return unique([...bare, ...quoted].map((word) => word.replace(/^@/, "")));
}

/** Whether a file of this name steers one of these programs, wherever it lies. */
export function steers(path: string, words: readonly string[]): boolean {
  return implied.some(
    ([program, file]) => file.test(basename(path)) && words.some((word) => program.test(basename(word))),
  );
}

export interface Named {
  readonly files: ReadonlySet<string>;
  /** Those of the command, and of its files. */
  readonly words: readonly string[];
}

/**
 * The files that a command names or implies. Those name the source too, so of what they name in turn only what is
 * called like a part of the tests is taken.
 */
export function namedBy(command: string, base: Snapshot): Named {
  const files = new Set<string>();
  const words = new Set<string>();
  const read = (text: string, folder: string, isOwn: boolean): void => {
    const own = wordsIn(text);
    for (const word of own) words.add(word);
    const entered = [...text.matchAll(/(?:\bcd|-C) +["']?([^\s"';&|]+)/g)].map(([, place = ""]) => place);
    const named = unique([".", folder, ...entered])
      .flatMap((from) => own.flatMap((word) => filesCalled(join(from, word.replace(/^\/|^.*\$\w+\//, "")), base)))
      .filter((path) => forTesting.test(path) || (isOwn && !compiled.test(path)));
    const steering = implied.some(([program]) => own.some((word) => program.test(basename(word))))
      ? [...base.paths].filter((path) => steers(path, own))
      : [];
    for (const path of [...named, ...steering]) {
      if (files.has(path)) continue;
      files.add(path);
      if (isScript(path, base.text(path)) || steering.includes(path)) read(base.text(path), dirname(path), false);
    }
  };
  read(command, ".", true);
  return { files, words: [...words] };
}

function filesCalled(word: string, base: Snapshot): string[] {
  if (base.has(word)) return [word];
  return /^[\w./-]*\*[\w./*-]*\.\w+$/.test(word) ? matching(base.paths, [word]) : [];
}

function isScript(path: string, text: string): boolean {
  return /\.(sh|bash|bats)$/.test(path) || /^#!.*sh\b/.test(text);
}
