import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { foldersAbove, holdsHome, isFile, isWithin, realPath } from "../../support/places.ts";

/** The real path of an agent's program. `npx` and virtualenvs put a repository's folders on `PATH`; those do not count. */
export function findAgent(name: string, repository?: string): string | undefined {
  const isTheUsers = (path: string): boolean => !repository || !isWithin(path, repository);
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && isTheUsers(realPath(folder)))
    .map((folder) => join(folder, name))
    .filter(isFile)
    .map(realPath)
    .find(isTheUsers);
}

/** What the program needs beside it: its npm packages, or its virtualenv and the Python behind that. */
export function installationOf(program: string): string[] {
  const above = foldersAbove(program);
  const packages = above.findLast((folder) => basename(folder) === "node_modules");
  const virtualenv = above.find((folder) => isFile(join(folder, "pyvenv.cfg")));
  const python = virtualenv && dirname(dirname(realPath(join(virtualenv, "bin", "python"))));
  const isItsOwn = (folder: string): boolean => !holdsHome(folder) && basename(folder) !== ".local";
  return [program, ...[packages, virtualenv, python].filter((folder) => folder !== undefined).filter(isItsOwn)];
}
