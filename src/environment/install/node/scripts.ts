import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRealFolder, listFolder } from "../../../support/places.ts";
import { readState } from "../../../target/disk.ts";
import { textOf } from "../../../target/snapshot.ts";
import { fromJson, stringAt } from "../../manifests/data.ts";
import { projectNode } from "../../node.ts";
import { succeeded } from "../failure.ts";
import type { Site } from "../installer.ts";
import type { Program } from "./manager.ts";

export interface Installed {
  /** `name@version` */
  readonly id: string;
  readonly folder: string;
  readonly events: readonly string[];
}

/** Every package in a `node_modules`, in npm's layout or pnpm's. Those nested in a package come before it. */
export function packagesIn(modules: string): Installed[] {
  const entries = isRealFolder(modules) ? listFolder(modules).filter((entry) => entry.isDirectory()) : [];
  return entries.flatMap(({ name }) => {
    const folder = join(modules, name);
    if (name.startsWith("@") && !modules.endsWith(".pnpm")) return packagesIn(folder);
    if (name === ".pnpm") return packagesIn(folder);
    const manifest = fromJson(textOf(readState(join(folder, "package.json"))));
    const events = ["preinstall", "install", "postinstall"].filter((event) => stringAt(manifest, "scripts", event));
    const own = manifest.name ? [{ id: `${manifest.name}@${manifest.version}`, folder, events }] : [];
    return [...packagesIn(join(folder, "node_modules")), ...own];
  });
}

/** Gives the packages whose scripts failed. Most such scripts fetch a browser or a binary that the tests never use. */
export async function runInstallScripts(site: Site, npm: Program, packages: readonly Installed[]): Promise<string[]> {
  // Without it, node-gyp would download Node's headers.
  const env = {
    npm_config_nodedir: join(npm.toolchain.executable, "../.."),
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  };
  const { executable } = projectNode();
  const readable = npm.toolchain.executable === executable ? [join(executable, "../../include")] : [];
  const failed: string[] = [];
  for (const { id, folder, events } of packages) {
    const isNative = existsSync(join(folder, "binding.gyp")) && !events.some((event) => event !== "postinstall");
    const steps = [
      ...(isNative ? [["exec", "--call", "node-gyp rebuild"]] : []),
      ...events.map((event) => ["run-script", event, "--ignore-scripts"]),
    ];
    for (const step of steps) {
      const execution = await site.build({
        command: [...npm.command, ...step],
        toolchains: [npm.toolchain],
        cwd: folder,
        env,
        readable,
      });
      if (succeeded(execution)) continue;
      failed.push(id);
      break;
    }
  }
  return failed;
}
