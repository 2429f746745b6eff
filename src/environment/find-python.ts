import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { messageOf, SetupError } from "../support/errors.ts";
import { findProgram, foldersAbove, isFile, isWithin, realPath } from "../support/places.ts";
import type { Target } from "../target/target.ts";
import { prefixOf, sitesOf } from "./python-layout.ts";

export function projectPython(target: Target): string | undefined {
  const { top } = target.repository;
  const nearestFirst = target.survey.virtualenvs
    .map((path) => join(top, path))
    .filter((folder) => isWithin(target.folder, dirname(folder)))
    .sort((a, b) => dirname(b).length - dirname(a).length);
  const usual = [".venv", "venv"].map((name) => join(target.folder, name));
  const [active, conda] = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX];
  // A virtualenv says which of this machine's folders a sandbox is shown, and a stranger must not choose those.
  const own = target.isStrangers ? [] : [...usual, ...nearestFirst];
  const pythons = [active, ...own, conda]
    .flatMap((folder) => (folder ? [join(realPath(folder), "bin", "python")] : []))
    .filter(isFile);
  const hasPytest = (python: string): boolean =>
    sitesOf(prefixOf(python)).some((site) => existsSync(join(site, "pytest")));
  return pythons.find(hasPytest) ?? pythons[0] ?? pythonOnPath(["python3", "python"], target.folder);
}

export function namedPython(name: string): string {
  const path = name.includes("/") ? resolve(name) : pythonOnPath([name], process.cwd());
  if (path && isFile(path)) return path;
  throw new SetupError("usage_error", `--python ${name} names no program. Give the path of a Python interpreter.`);
}

/** A version manager's shim is a script that picks the real interpreter by the folder it runs in. */
function pythonOnPath(names: readonly string[], cwd: string): string | undefined {
  const found = names.map((name) => findProgram(name)).find(Boolean);
  if (!found || !/shims?\//.test(found)) return found;
  try {
    const ask = ["-I", "-S", "-c", "import sys; print(sys.executable)"];
    return execFileSync(found, ask, {
      cwd: namesInterpreterByPath(cwd) ? "/" : cwd,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  } catch (error) {
    throw new SetupError(
      "runner_unavailable",
      `${found} does not start here: ${messageOf(error).trim()} Fix it, or pass --python.`,
    );
  }
}

/** A version file may name a folder in place of a version, and the shim would run what is there with no sandbox. */
function namesInterpreterByPath(folder: string): boolean {
  return [folder, ...foldersAbove(folder)]
    .flatMap((above) => [join(above, ".python-version"), join(above, ".tool-versions")])
    .filter(isFile)
    .some((file) => /path:|\.\.\/|(^|\s)\//.test(readFileSync(file, "utf8")));
}
