import { mavenInstaller } from "../../runners/maven/installer.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { Cache } from "./cache.ts";
import { cargoInstaller } from "./cargo.ts";
import { type DepotOptions, openDepot } from "./depot.ts";
import { goInstaller } from "./go.ts";
import type { Installation, Installer } from "./installer.ts";
import { nodeInstaller } from "./node/index.ts";
import { pythonInstaller } from "./python/index.ts";

const installers: readonly Installer[] = [pythonInstaller, nodeInstaller, goInstaller, cargoInstaller, mavenInstaller];

/** What is installed stays in the cache at least until the signal fires. */
export function installing(options: Omit<DepotOptions, "cache">): (files: Snapshot) => Promise<Installation[]> {
  const cache = new Cache();
  options.signal.addEventListener("abort", () => cache.release());
  const depot = openDepot({ ...options, cache });
  return async (files) => {
    const installations: Installation[] = [];
    for (const installer of installers) installations.push(...[(await installer.install(files, depot)) ?? []].flat());
    return installations;
  };
}
