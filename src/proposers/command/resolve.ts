import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { SetupError } from "../../support/errors.ts";
import { findProgram, isFile, isWithin, realPath } from "../../support/places.ts";

export interface Places {
  readonly project: string;
  /** The workspace's `PATH`. */
  readonly searchPath: readonly string[];
  /** What `--pass-path` names. */
  readonly passed: readonly string[];
  readonly concealed: readonly string[];
}

/**
 * The command as it runs in the workspace, and the outside paths that it may read. A relative path that is not in
 * the project is taken from the current folder, as the user meant it.
 */
export function resolveCommand(words: readonly string[], places: Places): { command: string[]; readable: string[] } {
  const { project, searchPath, passed, concealed } = places;
  const [name = "", ...args] = words.map((word) =>
    !isAbsolute(word) && !existsSync(join(project, word)) && /[./]/.test(word) && namesFile(word)
      ? resolve(word)
      : word,
  );
  const found = name.includes("/")
    ? resolve(project, name)
    : (searchPath.map((folder) => join(folder, name)).find(isFile) ?? findProgram(name));
  if (!found || !isFile(found))
    throw new SetupError(
      "provider_unavailable",
      `--model-cmd runs ${name}, which was not found. Check its name or path.`,
    );

  // A virtualenv's python must be run by its link. A link whose folder is not shown cannot be.
  const isShown = [project, ...searchPath, ...passed].some((folder) => isWithin(found, folder));
  const readable = [...passed, realPath(found), ...args.filter((word) => isAbsolute(word) && namesFile(word))];
  const forbidden = readable.find((path) => concealed.some((place) => isWithin(realPath(path), place)));
  if (forbidden) {
    throw new SetupError(
      "usage_error",
      `No proposer may read ${forbidden}: it is among the sealed tests, their history or patchwarden's own state. Leave it out.`,
    );
  }
  return { command: [isShown ? found : realPath(found), ...args], readable };
}

/** A word may be a whole prompt, too long to ask the file system about. */
function namesFile(word: string): boolean {
  return existsSync(word) && isFile(word);
}
