import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { sha256 } from "../../../support/digest.ts";
import { messageOf } from "../../../support/errors.ts";
import { isRealFolder, listFolder } from "../../../support/places.ts";
import { lastLines } from "../../../support/text.ts";
import { readState } from "../../../target/disk.ts";
import { textOf } from "../../../target/snapshot.ts";
import type { Toolchain } from "../../environment.ts";
import type { Requirement } from "../../manifests/requirements.ts";
import { demand, InstallError, succeeded } from "../failure.ts";
import { buildRequirements } from "./backend.ts";
import { authorizationFor } from "./registry.ts";
import type { PythonTools } from "./uv.ts";

export interface Sdist {
  readonly name: string;
  readonly url: string;
  readonly sha256: string | undefined;
}

/** uv and pip would both run the package as they download it, so we fetch it ourselves. Gives the wheel's folder. */
export async function wheelOf(
  tools: PythonTools,
  sdist: Sdist,
  backendFor: (required: readonly Requirement[]) => Promise<Toolchain>,
): Promise<string> {
  const { depot, python, uv } = tools;
  const key = [python.toolchain.executable, python.version, sdist];
  const { folder } = await depot.obtain("python-wheel", key, async (site) => {
    const [archive, sources] = [
      join(site.folder, sdist.url.endsWith(".zip") ? "sdist.zip" : "sdist.tar"),
      join(site.folder, "sources"),
    ];
    writeFileSync(archive, await download(sdist, tools, site.signal));
    const unpack = [
      python.toolchain.executable,
      "-I",
      "-m",
      archive.endsWith(".zip") ? "zipfile" : "tarfile",
      "-e",
      archive,
      sources,
    ];
    demand(await site.build({ command: unpack, toolchains: [python.toolchain] }), `unpack ${sdist.name}`);
    const top = isRealFolder(sources) ? listFolder(sources).find((entry) => entry.isDirectory())?.name : undefined;
    const root = join(sources, top ?? "");
    const read = (path: string): string => (top && path === basename(path) ? textOf(readState(join(root, path))) : "");
    const backend = await backendFor(buildRequirements(".", read));
    const command = [
      uv.executable,
      "build",
      "--wheel",
      "--offline",
      "--no-config",
      "--no-build-isolation",
      "--python",
      backend.executable,
    ];
    const built = await site.build({
      command: [...command, "--out-dir", join(site.folder, "wheels"), root],
      toolchains: [backend, uv],
    });
    if (succeeded(built) && isRealFolder(join(site.folder, "wheels"))) return null;
    throw new InstallError(
      `${basename(sdist.url)} has no wheel for Python ${python.version}, and did not build offline. Install the compiler and headers that it needs, or pass a --python for which it has a wheel.\n${lastLines(built.log, 12)}`,
      true,
    );
  });
  return join(folder, "wheels");
}

async function download(sdist: Sdist, { registry }: PythonTools, signal: AbortSignal): Promise<Buffer> {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const url = Object.assign(new URL(sdist.url), { username: "", password: "" });
    const response = await fetch(url, { dispatcher, signal, headers: authorizationFor(url, registry) });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const bytes = Buffer.from(await response.arrayBuffer());
    if (sdist.sha256 && sha256(bytes) !== sdist.sha256)
      throw new Error("it does not have the digest that the index gives");
    return bytes;
  } catch (error) {
    throw new InstallError(
      `Could not download the source of ${sdist.name}: ${messageOf(error)}. Check your network and registry settings.`,
    );
  } finally {
    await dispatcher.destroy();
  }
}
