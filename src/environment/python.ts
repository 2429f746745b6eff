import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join } from "node:path";
import { unique } from "../support/collections.ts";
import { ifPresent } from "../support/errors.ts";
import { realPath } from "../support/places.ts";
import type { Target } from "../target/target.ts";
import type { Toolchain } from "./environment.ts";
import { namedPython, projectPython } from "./find-python.ts";
import { linkedPackages } from "./linked.ts";
import { hasStandardLibrary, pathsAddedBy, prefixOf, sitesOf, symlinkChain } from "./python-layout.ts";

const manifests = ["pyproject.toml", "setup.py", "setup.cfg"];

/** The project's own Python, worked out from files alone: a virtualenv in a repository is that repository's code. */
export function pythonToolchain(target: Target, chosen?: string): Toolchain | undefined {
  const executable = chosen ? namedPython(chosen) : projectPython(target);
  if (!executable) return undefined;
  const prefix = prefixOf(executable);
  const settings = ifPresent(() => readFileSync(join(prefix, "pyvenv.cfg"), "utf8"));
  const chain = symlinkChain(executable);
  // A virtualenv made with `--copies` has no symlink to follow; only its settings say where it came from.
  const origin = /^home\s*=\s*(\/.*?)\s*$/m.exec(settings ?? "")?.[1];
  const installations = unique([...chain.map(prefixOf), ...(origin ? [dirname(origin)] : [])]).filter(
    hasStandardLibrary,
  );
  const isolated = settings !== undefined && !/^include-system-site-packages\s*=\s*true/im.test(settings);
  const userBase = process.env.PYTHONUSERBASE ?? join(homedir(), ".local");
  const sites = isolated ? sitesOf(prefix) : [prefix, ...installations, userBase].flatMap(sitesOf);
  const searchPath = (process.env.PYTHONPATH ?? "").split(delimiter).filter(Boolean).map(realPath);
  const added = [...sites.flatMap(pathsAddedBy), ...searchPath];
  const linked = linkedPackages(added, manifests, target);
  return {
    executable,
    description: `Python at ${executable}`,
    binFolders: [dirname(executable)],
    readable: [
      ...[...(settings === undefined ? [] : [prefix]), ...installations].flatMap(partsOf),
      ...chain.filter((path) => /^(python|pypy)/.test(basename(realPath(path)))),
      ...sites,
      // One environment may borrow another's packages, as `uv run --with` does.
      ...added.filter((path) => /\/(site|dist)-packages$/.test(realPath(path))),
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

/** An installation may share its folder with much else, as in `~/.local`. An environment has its `share` to itself. */
function partsOf(prefix: string): string[] {
  const isEnvironment = ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(prefix, name)));
  const parts = ["bin", "lib", "lib64", "include", "pyvenv.cfg", ...(isEnvironment ? ["share"] : [])];
  return parts.map((part) => join(prefix, part));
}
