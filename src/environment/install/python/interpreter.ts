import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { coerce, rcompare, satisfies } from "semver";
import { remembered, unique } from "../../../support/collections.ts";
import { isFile, isWithin, realPath } from "../../../support/places.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { listFolder } from "../../../target/survey.ts";
import type { Toolchain } from "../../environment.ts";
import { namedPython } from "../../find-python.ts";
import { imageProgram } from "../../image.ts";
import { languageVersions } from "../../manifests/index.ts";
import { fromPoetry } from "../../manifests/pyproject.ts";
import { pythonToolchain } from "../../python.ts";
import { hasStandardLibrary, prefixOf } from "../../python-layout.ts";
import { InstallError } from "../failure.ts";
import type { Depot } from "../installer.ts";

export interface Interpreter {
  readonly version: string;
  readonly toolchain: Toolchain;
}

export interface Wishes {
  readonly range: string;
  /** From `.python-version`. */
  readonly pinned: string | undefined;
  /** The newest that the project says it is tested on. */
  readonly newestKnown: string | undefined;
}

/** The oldest that the pytest shim runs on. */
const supported = ">=3.8";

/** Never a virtualenv's: uv starts it during downloads, and it would run the `.pth` files of installed packages. */
export function chooseInterpreter(files: Snapshot, { target, python, image }: Depot): Interpreter {
  if (image) return { toolchain: imageProgram(image, "python3"), version: image.versions.python3 ?? "" };
  const paths = python ? [namedPython(python)] : installedPythons();
  const found = unique(paths.map(realPath))
    .filter((path) => !isWithin(path, target.repository.top) && hasStandardLibrary(prefixOf(path)))
    .flatMap((path) => (versionOf(path) ? [{ path, version: versionOf(path) }] : []));
  const wishes = wishesOf(files);
  const versions = found.map(({ version }) => version);
  const best = python ? versions[0] : bestVersion(versions, wishes);
  const chosen = found.find(({ version }) => version === best);
  const toolchain = chosen && pythonToolchain(target, chosen.path);
  if (toolchain) return { version: chosen.version, toolchain: { ...toolchain, variables: {} } };
  throw new InstallError(
    python
      ? `--python ${python} leads to no Python installation outside the project. Name one, such as /usr/bin/python3.`
      : `The project needs Python ${wishes.range || supported}, and this machine has ${unique(versions).join(", ") || "none"}. Install one with \`uv python install\` or pyenv, or pass --python.`,
  );
}

/** The user's default comes first in `versions`. */
export function bestVersion(versions: readonly string[], { range, pinned, newestKnown }: Wishes): string | undefined {
  const fitting = versions.filter((version) => satisfies(version, supported) && fits(version, range));
  const [usual, ...others] = fitting;
  const newestFirst = others.toSorted(rcompare);
  const ordered = usual === versions[0] ? [usual ?? [], newestFirst].flat() : fitting.toSorted(rcompare);
  const minor = pinned?.split(".").slice(0, 2).join(".");
  if (!newestKnown && !minor) return ordered[0];
  return (
    ordered.find((version) => minor && satisfies(version, minor)) ??
    ordered.find((version) => satisfies(version, `<=${newestKnown ?? minor}`)) ??
    fitting.toSorted(rcompare).at(-1)
  );
}

function fits(version: string, range: string): boolean {
  const holds = (clause: string): boolean => {
    const [, sign, wanted = ""] = /^([<>=!~]+)(\d+(?:\.\d+)*(?:\.\*)?)/.exec(clause) ?? [];
    const exact = wanted.endsWith("*") ? wanted : (coerce(wanted)?.version ?? "");
    if (sign === "~=") return satisfies(version, `>=${exact} ${wanted.replace(/\.\d+$/, "")}`);
    if (sign === "!=") return !satisfies(version, exact);
    return !sign || satisfies(version, sign.startsWith("=") ? wanted : sign + exact);
  };
  return range.split(/\|\|?/).some((choice) => fromPoetry(choice).split(",").every(holds));
}

function wishesOf(files: Snapshot): Wishes {
  const packaging = ["pyproject.toml", "setup.cfg", "setup.py"];
  const text = packaging.map((path) => files.text(path)).join("\n");
  const minors = [...text.matchAll(/Python :: 3\.(\d+)/g)].map(([, minor]) => Number(minor));
  return {
    range: languageVersions(files, packaging)[0]?.version ?? "",
    pinned: languageVersions(files, [".python-version", "Pipfile"])[0]?.version,
    newestKnown: minors.length > 0 ? `3.${Math.max(...minors)}` : undefined,
  };
}

/** Those on `PATH`, then those of pyenv, uv, mise and asdf. */
function installedPythons(): string[] {
  const { PATH = "", PYENV_ROOT, UV_PYTHON_INSTALL_DIR, XDG_DATA_HOME } = process.env;
  const data = XDG_DATA_HOME || join(homedir(), ".local/share");
  const stores = [
    join(PYENV_ROOT || join(homedir(), ".pyenv"), "versions"),
    UV_PYTHON_INSTALL_DIR || join(data, "uv/python"),
    join(data, "mise/installs/python"),
    join(homedir(), ".asdf/installs/python"),
  ];
  const managed = stores.flatMap((store) => listFolder(store).map(({ name }) => join(store, name, "bin/python3")));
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

function behindShim(shim: string): string[] {
  return [ask(shim, "import sys; print(sys.executable)")].filter(Boolean);
}

const versionOf = remembered(
  (python: string): string => coerce(ask(python, "import sys; print(sys.version)"))?.version ?? "",
);

function ask(python: string, code: string): string {
  try {
    return execFileSync(python, ["-I", "-S", "-c", code], { cwd: "/", encoding: "utf8", stdio: "pipe" }).trim();
  } catch {
    return "";
  }
}
