import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { unique } from "../support/collections.ts";
import { ifPresent, messageOf, SetupError } from "../support/errors.ts";
import { findProgram, isFile, isWithin, realPath } from "../support/places.ts";
import type { Target } from "../target/target.ts";
import type { Toolchain } from "./environment.ts";
import { linkedPackages } from "./linked.ts";

/** The project's own Python, worked out from files alone: a virtualenv in a repository is that repository's code. */
export function pythonToolchain(target: Target, chosen?: string): Toolchain | undefined {
  const executable = chosen ? namedPython(chosen) : projectPython(target);
  if (!executable) return undefined;
  const prefix = prefixOf(executable);
  const settings = ifPresent(() => readFileSync(join(prefix, "pyvenv.cfg"), "utf8"));
  const installations = unique(symlinkChain(executable).map(prefixOf)).filter(hasStandardLibrary);
  const isolated = settings !== undefined && !/^include-system-site-packages\s*=\s*true/im.test(settings);
  const userBase = process.env.PYTHONUSERBASE ?? join(homedir(), ".local");
  const sites = isolated ? sitesOf(prefix) : [prefix, ...installations, userBase].flatMap(sitesOf);
  const searchPath = (process.env.PYTHONPATH ?? "").split(delimiter).filter(Boolean).map(realPath);
  const linked = linkedPackages(
    [...sites.flatMap(editableFolders), ...searchPath],
    ["pyproject.toml", "setup.py", "setup.cfg"],
    target,
  );
  const parts = ["bin", "lib", "lib64", "include", "pyvenv.cfg"];
  const folders = [...(settings === undefined ? [] : [prefix]), ...installations];
  return {
    executable,
    description: `Python at ${executable}`,
    binFolders: [dirname(executable)],
    readable: [
      ...folders.flatMap((folder) => parts.map((part) => join(folder, part))),
      ...symlinkChain(executable).filter((path) => /^(python|pypy)/.test(basename(realPath(path)))),
      ...sites,
      ...linked.readable,
    ],
    concealed: linked.concealed,
    variables: {
      ...(settings !== undefined && { VIRTUAL_ENV: prefix }),
      ...(!isolated && existsSync(userBase) && { PYTHONUSERBASE: userBase }),
      ...(searchPath.length > 0 && { PYTHONPATH: searchPath.join(delimiter) }),
    },
  };
}

function projectPython(target: Target): string | undefined {
  const { top } = target.repository;
  const nearestFirst = target.survey.virtualenvs
    .map((path) => join(top, path))
    .filter((folder) => isWithin(target.folder, dirname(folder)))
    .sort((a, b) => dirname(b).length - dirname(a).length);
  const usual = [".venv", "venv"].map((name) => join(target.folder, name));
  const [active, conda] = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX];
  const pythons = [active, ...usual, ...nearestFirst, conda]
    .flatMap((folder) => (folder ? [join(realPath(folder), "bin", "python")] : []))
    .filter(isFile);
  const hasPytest = (python: string): boolean =>
    sitesOf(prefixOf(python)).some((site) => existsSync(join(site, "pytest")));
  return pythons.find(hasPytest) ?? pythons[0] ?? pythonOnPath(["python3", "python"], target.folder);
}

function namedPython(name: string): string {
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
    return execFileSync(found, ask, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  } catch (error) {
    throw new SetupError(
      "runner_unavailable",
      `${found} does not start here: ${messageOf(error).trim()} Fix it, or pass --python.`,
    );
  }
}

function prefixOf(executable: string): string {
  return dirname(dirname(executable));
}

/** Each hop must be visible inside the sandbox under the name that the hop before uses for it. */
function symlinkChain(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path, realPath(path)];
  return [path, ...symlinkChain(resolve(realPath(dirname(path)), readlinkSync(path)))];
}

function versionFolders(prefix: string): string[] {
  const names = ifPresent(() => readdirSync(join(prefix, "lib"))) ?? [];
  return names.filter((name) => /^(python|pypy)3/.test(name)).map((name) => join(prefix, "lib", name));
}

function hasStandardLibrary(prefix: string): boolean {
  return versionFolders(prefix).some((folder) => existsSync(join(folder, "os.py")));
}

function sitesOf(prefix: string): string[] {
  return versionFolders(prefix)
    .flatMap((folder) => [join(folder, "site-packages"), join(folder, "dist-packages")])
    .filter((site) => existsSync(site));
}

/** Editable installs point at their folders from `.pth` files, `.egg-link` files or a generated finder. */
function editableFolders(site: string): string[] {
  const pointers = readdirSync(site).filter((name) => /\.(pth|egg-link)$|^_+editable.*\.py$/.test(name));
  return pointers
    .flatMap((name) => readFileSync(join(site, name), "utf8").split(name.endsWith(".py") ? /['"]/ : /\r?\n/))
    .filter((text) => isAbsolute(text) && existsSync(text));
}
