import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { parse } from "shell-quote";
import { SetupError } from "../../support/errors.ts";
import { findProgram, isFile, realPath } from "../../support/places.ts";

/** Splits at spaces and honours quotes. Nothing is expanded, and what a shell would act on is just a word. */
export function splitCommandLine(line: string): string[] {
  const words = parse(line, (name) => `$${name}`).map((entry) => {
    if (typeof entry === "string") return entry;
    if ("comment" in entry) return `#${entry.comment}`;
    return "pattern" in entry ? entry.pattern : entry.op;
  });
  if (words.length === 0) throw new SetupError("usage_error", "--model-cmd is empty. Give the program to run.");
  return words;
}

/**
 * The command as it runs in the workspace, and the outside files that it names. A relative path that is not in the
 * project is taken from the current folder, as the user meant it.
 */
export function resolveCommand(
  words: readonly string[],
  project: string,
  path: readonly string[],
): { command: string[]; files: string[] } {
  const [program = "", ...args] = words.map((word) =>
    !isAbsolute(word) && !existsSync(join(project, word)) && /[./]/.test(word) && isFile(word) ? resolve(word) : word,
  );
  const inSandbox = path.map((folder) => join(folder, program)).find(isFile);
  const found = program.includes("/") ? resolve(project, program) : (inSandbox ?? findProgram(program));
  if (!found || !isFile(found))
    throw new SetupError(
      "provider_unavailable",
      `--model-cmd runs ${program}, which was not found. Check its name or path.`,
    );
  const files = [found, ...args.filter((word) => isAbsolute(word) && isFile(word))];
  return { command: [found === inSandbox ? found : realPath(found), ...args], files: [...files, realPath(found)] };
}
