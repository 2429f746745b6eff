import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { coerce } from "semver";
import { remembered } from "../../../support/collections.ts";
import { isFile, listFolder, realPath } from "../../../support/places.ts";

/** Those on `PATH`, then those of pyenv, uv, mise and asdf. */
export function installedPythons(): string[] {
  const { PATH = "", PYENV_ROOT, UV_PYTHON_INSTALL_DIR, XDG_DATA_HOME } = process.env;
  const data = XDG_DATA_HOME || join(homedir(), ".local/share");
  const stores = [
    join(PYENV_ROOT || join(homedir(), ".pyenv"), "versions"),
    UV_PYTHON_INSTALL_DIR || join(data, "uv/python"),
    join(data, "mise/installs/python"),
    join(homedir(), ".asdf/installs/python"),
  ];
  const managed = stores.flatMap(pythonsIn);
  const onPath = PATH.split(delimiter)
    .filter(isAbsolute)
    .flatMap((folder) => {
      if (/shims?$/.test(folder)) return behindShim(join(folder, "python3"));
      const names = listFolder(folder).map(({ name }) => name);
      return names
        .filter((name) => /^python3(\.\d+)?$/.test(name))
        .sort()
        .map((name) => join(folder, name));
    });
  return [...onPath, ...managed].filter((path) => isFile(path) && basename(realPath(path)).startsWith("python"));
}

export function pythonsIn(store: string): string[] {
  return listFolder(store).map(({ name }) => join(store, name, "bin/python3"));
}

function behindShim(shim: string): string[] {
  return [ask(shim, "import sys; print(sys.executable)")].filter(Boolean);
}

export const versionOf = remembered(
  (python: string): string => coerce(ask(python, "import sys; print(sys.version)"))?.version ?? "",
);

function ask(python: string, code: string): string {
  try {
    return execFileSync(python, ["-I", "-S", "-c", code], { cwd: "/", encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return "";
  }
}
