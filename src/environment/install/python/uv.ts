import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { coerce, satisfies } from "semver";
import { findProgram, isWithin, listFolder, realPath } from "../../../support/places.ts";
import type { Toolchain } from "../../environment.ts";
import { prefixOf } from "../../python-layout.ts";
import { demand, InstallError } from "../failure.ts";
import type { Depot, RegistrySettings } from "../installer.ts";
import { pythonRegistry } from "./registry.ts";

/** All that installing for one interpreter takes. */
export interface Interpreter {
  readonly version: string;
  readonly toolchain: Toolchain;
}

export interface PythonTools {
  readonly depot: Depot;
  readonly python: Interpreter;
  readonly uv: Toolchain;
  readonly registry: RegistrySettings;
}

const oldestUv = "0.7";

export async function pythonTools(depot: Depot, python: Interpreter): Promise<PythonTools> {
  const registry = pythonRegistry();
  const { executable, version } = uvOnPath(depot) ?? (await uvFromWheel(depot, python, registry));
  const variables = { UV_PYTHON_DOWNLOADS: "never", UV_NO_PROGRESS: "1", UV_LINK_MODE: "copy", UV_NO_WRAP: "1" };
  const uv = {
    executable,
    description: `uv ${version}`,
    binFolders: [],
    readable: [executable],
    concealed: [],
    variables,
  };
  return { depot, python, uv, registry };
}

function uvOnPath({ target, image }: Depot): { executable: string; version: string } | undefined {
  const found = image ? undefined : findProgram("uv");
  // A version manager's shim would not find its way in the sandbox.
  if (!found || /shims?$/.test(dirname(found)) || isWithin(realPath(found), target.repository.top)) return undefined;
  const version = coerce(spawnSync(found, ["--version"], { cwd: "/", encoding: "utf8" }).stdout)?.version;
  return version && satisfies(version, `>=${oldestUv}`) ? { executable: realPath(found), version } : undefined;
}

/** A Python with no pip installed still has the wheel of one, which runs as it is. */
async function uvFromWheel(
  depot: Depot,
  { toolchain }: Interpreter,
  { variables, files }: RegistrySettings,
): Promise<{ executable: string; version: string }> {
  const { folder, facts } = await depot.obtain("uv", oldestUv, async (site) => {
    const library = join(prefixOf(toolchain.executable), "lib");
    const bundles = listFolder(library).map(({ name }) => join(library, name, "ensurepip/_bundled"));
    const [wheel] = [...bundles, "/usr/share/python-wheels"].flatMap((place) =>
      listFolder(place).flatMap(({ name }) => (name.startsWith("pip-") ? join(place, name, "pip") : [])),
    );
    const command = [
      toolchain.executable,
      "-I",
      ...(wheel && !depot.image ? [wheel] : ["-m", "pip"]),
      "install",
      `uv>=${oldestUv}`,
    ];
    const ofPip = {
      PIP_INDEX_URL: variables.UV_DEFAULT_INDEX ?? variables.UV_INDEX_URL ?? "",
      PIP_EXTRA_INDEX_URL: variables.UV_EXTRA_INDEX_URL ?? "",
      PIP_TRUSTED_HOST: variables.UV_INSECURE_HOST ?? "",
      PIP_CERT: variables.SSL_CERT_FILE ?? "",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
    };
    const execution = await site.download(
      { command: [...command, "--only-binary=:all:", "--no-deps", "--target", site.folder], toolchains: [toolchain] },
      { variables: { ...variables, ...ofPip }, files },
    );
    const version = /installed uv-(\S+)/.exec(execution.log)?.[1];
    if (version) return version;
    demand(execution, "download uv, which is not on PATH; installing it yourself would do");
    throw new InstallError("uv could not be downloaded. Install it, and run again.");
  });
  return { executable: join(folder, "bin", "uv"), version: facts };
}
