import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { findProgram, isFile, realPath } from "../../../support/places.ts";
import type { Snapshot } from "../../../target/snapshot.ts";
import type { Toolchain } from "../../environment.ts";
import { imageProgram } from "../../image.ts";
import { fromJson, stringAt } from "../../manifests/data.ts";
import { isBerryLock } from "../../manifests/node.ts";
import { bareNode, projectNode } from "../../node.ts";
import { demand, InstallError } from "../failure.ts";
import type { Depot, RegistrySettings } from "../installer.ts";
import { expanded, variablesNamed } from "../settings.ts";

export interface Manager {
  readonly name: "npm" | "pnpm" | "yarn" | "berry";
  /** Its makers' package on the registry. npm is the user's own. */
  readonly release?: string;
  readonly lockfile: string;
}

export interface Program {
  readonly command: readonly string[];
  readonly toolchain: Toolchain;
}

/** By the lockfile, or else the `packageManager` field. The project picks a major, never a program. */
export function managerOf(files: Snapshot): Manager {
  const [, named, major] =
    /^(npm|pnpm|yarn)@(\d+)/.exec(stringAt(fromJson(files.text("package.json")), "packageManager") ?? "") ?? [];
  const locks = { pnpm: "pnpm-lock.yaml", npm: "package-lock.json", yarn: "yarn.lock" };
  const byLock = Object.entries(locks).find(([, lock]) => files.has(lock))?.[0];
  const name = named ?? byLock ?? (files.has("pnpm-workspace.yaml") ? "pnpm" : "npm");
  if (name === "pnpm") {
    const format = /^lockfileVersion: *['"]?([56])\./m.exec(files.text(locks.pnpm))?.[1];
    return {
      name,
      release: `pnpm@${format === "5" ? 7 : format === "6" ? 8 : major === "9" ? 9 : 10}`,
      lockfile: locks.pnpm,
    };
  }
  if (name !== "yarn")
    return { name: "npm", lockfile: files.has("npm-shrinkwrap.json") ? "npm-shrinkwrap.json" : locks.npm };
  const isBerry = files.has(locks.yarn) ? isBerryLock(files.text(locks.yarn)) : major !== "1";
  return {
    name: isBerry ? "berry" : "yarn",
    release: isBerry ? "@yarnpkg/cli-dist@4" : "yarn@1",
    lockfile: locks.yarn,
  };
}

/** Node and its npm, with nothing of the project's. */
export function npmProgram({ image }: Depot): Program {
  if (image)
    return { command: ["npm"], toolchain: { ...imageProgram(image, "node"), description: `npm in ${image.name}` } };
  const places = [join(dirname(projectNode().executable), "npm"), findProgram("npm") ?? ""];
  const script = places
    .filter(isFile)
    .map(realPath)
    .find((path) => path.endsWith(".js"));
  if (!script)
    throw new InstallError("Installing the project's packages takes npm, which is not on PATH. Install npm.");
  return programAt(join(script, "../.."), script, bareNode());
}

/** For running the project's scripts. Later Yarns run none outside a tree that they installed, and Yarn 1 does. */
export function scriptRunnerOf(manager: Manager, depot: Depot): Promise<Program> {
  return programOf(manager.name === "berry" ? { ...manager, name: "yarn", release: "yarn@1" } : manager, depot);
}

export async function programOf({ name, release }: Manager, depot: Depot): Promise<Program> {
  const npm = npmProgram(depot);
  if (!release) return npm;
  const { folder } = await depot.obtain(name, release, async (site) => {
    const command = [
      ...npm.command,
      "install",
      "--ignore-scripts",
      "--no-package-lock",
      "--no-audit",
      "--prefix",
      site.folder,
      release,
    ];
    return (
      demand(await site.download({ command, toolchains: [npm.toolchain] }, nodeRegistry()), `download ${release}`) &&
      null
    );
  });
  const home = join(folder, "node_modules", release.replace(/@\d+$/, ""));
  const { command, toolchain } = programAt(
    home,
    join(home, name === "pnpm" ? "bin/pnpm.cjs" : "bin/yarn.js"),
    npm.toolchain,
  );
  // The project's scripts call it by name, and it must not go looking for another version of itself.
  const variables = {
    npm_config_manage_package_manager_versions: "false",
    YARN_IGNORE_PATH: "1",
    SKIP_YARN_COREPACK_CHECK: "1",
  };
  const binFolders = [join(folder, "node_modules/.bin"), ...toolchain.binFolders];
  return { command, toolchain: { ...toolchain, variables, binFolders, readable: [...toolchain.readable, folder] } };
}

function programAt(home: string, script: string, node: Toolchain): Program {
  const { name, version } = fromJson(readFileSync(join(home, "package.json"), "utf8"));
  const description = `${String(name).replace("@yarnpkg/cli-dist", "yarn")} ${version}`;
  return {
    command: [node.executable, script],
    toolchain: { ...node, description, readable: [...node.readable, home] },
  };
}

/** The user's `.npmrc`, with the variables that it and npm read. Those that `npm run` sets are about another project. */
export function nodeRegistry(): RegistrySettings {
  const own = variablesNamed(
    /^npm_config_(@.*|\/\/.*|registry|_auth.*|(https?_)?proxy|noproxy|cafile|strict_ssl|userconfig)$|^YARN_NPM_/i,
  );
  const userconfig = Object.entries(own).find(([name]) => /userconfig$/i.test(name))?.[1] ?? join(homedir(), ".npmrc");
  const globalconfig = [join(process.execPath, "../../etc/npmrc"), "/etc/npmrc"].find(isFile);
  const files = [userconfig, globalconfig ?? ""].filter(isFile);
  const text = files.map((file) => readFileSync(file, "utf8")).join("\n");
  const mentioned = [...text.matchAll(/\$\{(\w+)\??\}/g)].map(([, name]) => name);
  return {
    variables: {
      ...variablesNamed(new RegExp(`^(${mentioned.join("|")})$`)),
      ...own,
      npm_config_userconfig: userconfig,
      ...(globalconfig && { npm_config_globalconfig: globalconfig }),
    },
    files: [...files, /^cafile *= *(.*)/m.exec(text)?.[1] ?? "", own.npm_config_cafile ?? ""],
  };
}

/** One of the user's npm settings. */
export function npmSetting({ variables, files }: RegistrySettings, key: string): string | undefined {
  const lines = files
    .slice(0, 2)
    .filter(isFile)
    .flatMap((file) => readFileSync(file, "utf8").split(/\r?\n/));
  const inFile = lines.map((line) => line.split(/\s*=\s*(.*)/)).find(([name]) => name?.trim() === key)?.[1];
  const value =
    Object.entries(variables).find(([name]) => name.toLowerCase() === `npm_config_${key.toLowerCase()}`)?.[1] ?? inFile;
  return value && expanded(value, variables);
}
