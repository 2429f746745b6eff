import { coerce, rcompare, satisfies } from "semver";
import type { Image } from "../../../sandbox/sandbox.ts";
import { unique } from "../../../support/collections.ts";
import { isFile, isWithin, realPath } from "../../../support/places.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import { namedPython } from "../../find-python.ts";
import { imageProgram, imagePython } from "../../image.ts";
import { languageVersions } from "../../manifests/index.ts";
import { fromPoetry } from "../../manifests/pyproject.ts";
import { pythonToolchain } from "../../python.ts";
import { hasStandardLibrary, prefixOf } from "../../python-layout.ts";
import { asFailure, demand, InstallError } from "../failure.ts";
import type { Depot } from "../installer.ts";
import { variablesNamed } from "../settings.ts";
import { packagingFiles } from "./backend.ts";
import { installedPythons, pythonsIn, versionOf } from "./installed.ts";
import { type Interpreter, pythonTools } from "./uv.ts";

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
export async function chooseInterpreter(files: Snapshot, depot: Depot): Promise<Interpreter> {
  const { target, python, image } = depot;
  if (image) return interpreterIn(image, depot);
  const found = unique((python ? [namedPython(python)] : installedPythons()).map(realPath))
    .filter((path) => !isWithin(path, target.repository.top) && hasStandardLibrary(prefixOf(path)))
    .filter(versionOf);
  const [wishes, versions] = [wishesOf(files), found.map(versionOf)];
  const at = (path: string | undefined): Interpreter | undefined => {
    const toolchain = path && pythonToolchain(target, path);
    return toolchain ? { version: versionOf(path), toolchain: { ...toolchain, variables: {} } } : undefined;
  };
  const best = python ? versions[0] : bestVersion(versions, wishes);
  const chosen = at(
    found.find((path) => versionOf(path) === best) ?? (await downloadPython(depot, at(found[0]), wishes)),
  );
  if (chosen) return chosen;
  throw new InstallError(
    python
      ? `--python ${python} leads to no Python installation outside the project. Name one, such as /usr/bin/python3.`
      : `The project needs Python ${wishes.range || supported}. This machine has ${unique(versions).join(", ") || "none"}, and uv could download no other. Install one, or pass --python.`,
  );
}

function interpreterIn(image: Image, { python }: Depot): Interpreter {
  const toolchain = imagePython(image, python) ?? imageProgram(image, "python3");
  return { version: image.versions.python3 ?? image.versions.python ?? "3", toolchain };
}

/** One of uv's own builds. Getting uv takes some Python, of whatever version. */
async function downloadPython(
  depot: Depot,
  any: Interpreter | undefined,
  { range }: Wishes,
): Promise<string | undefined> {
  if (!any) return undefined;
  const { uv, registry } = await pythonTools(depot, any);
  const wanted = [supported, fromPoetry(range)].filter(Boolean).join(",");
  const variables = { ...registry.variables, ...variablesNamed(/^UV_PYTHON_INSTALL_MIRROR$/) };
  const entry = await depot
    .obtain("python-interpreter", wanted, async (site) => {
      const command = [uv.executable, "python", "install", "--install-dir", site.folder, wanted];
      const step = { command, toolchains: [uv], env: { UV_PYTHON_DOWNLOADS: "manual" } };
      return demand(await site.download(step, { ...registry, variables }), "download Python") && null;
    })
    .catch(asFailure);
  return entry instanceof InstallError ? undefined : pythonsIn(entry.folder).filter(isFile).map(realPath)[0];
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
  const text = packagingFiles.map((path) => files.text(path)).join("\n");
  const minors = [...text.matchAll(/Python :: 3\.(\d+)/g)].map(([, minor]) => Number(minor));
  return {
    range: languageVersions(files, packagingFiles)[0]?.version ?? "",
    pinned: languageVersions(files, [".python-version", "Pipfile"])[0]?.version,
    newestKnown: minors.length > 0 ? `3.${Math.max(...minors)}` : undefined,
  };
}
