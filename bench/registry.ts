import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cache, ensureVirtualenv } from "../scripts/setup.ts";

export type Registry = "pypi" | "npm";

export interface UnpackOptions {
  /** The folder under the cache. A benchmark that needs releases untouched keeps its own. */
  readonly shelf?: string;
  /** Takes a wheel where there is one: it has no tests, but an old `setup.py` may no longer run. */
  readonly wheel?: boolean;
}

/** Downloads a source release into the cache, unless it is there, and answers with its folder. */
export async function unpack(
  registry: Registry,
  name: string,
  version: string,
  { shelf = "releases", wheel = false }: UnpackOptions = {},
): Promise<string> {
  const folder = join(cache, shelf, `${name.replace("/", "+")}-${version}${wheel ? "-wheel" : ""}`);
  const project = join(folder, "project");
  if (existsSync(project)) return project;
  // Renamed only when whole, so that an interrupted run leaves nothing that looks finished.
  const partial = join(folder, "partial");
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  if (registry === "npm") run(folder, "npm", "pack", `${name}@${version}`);
  else {
    const form = wheel ? [] : ["--no-binary", name];
    run(folder, await pythonWithPip(), "-m", "pip", "download", "--no-deps", ...form, `${name}==${version}`);
  }
  const archive = readdirSync(folder).find((file) => /\.(tgz|tar\.gz|whl|zip)$/.test(file));
  if (!archive) throw new Error(`The download of ${name} ${version} left no archive.`);
  if (archive.endsWith("gz")) run(partial, "tar", "-xzf", join(folder, archive), "--strip-components=1");
  else run(partial, await pythonWithPip(), "-m", "zipfile", "-e", join(folder, archive), ".");
  renameSync(archive.endsWith(".zip") ? join(partial, archive.slice(0, -".zip".length)) : partial, project);
  return project;
}

/** Its runtime dependencies and what its tests import, but not its linters and benchmarks. */
export function installNodeModules(project: string, needs: readonly string[]): void {
  const path = join(project, "package.json");
  const manifest = readFileSync(path, "utf8");
  writeFileSync(path, JSON.stringify({ dependencies: JSON.parse(manifest).dependencies }));
  try {
    run(project, "npm", "install", "--ignore-scripts", "--no-save", ...needs);
  } finally {
    writeFileSync(path, manifest);
    rmSync(join(project, "package-lock.json"), { force: true });
  }
}

let virtualenv: Promise<string | undefined> | undefined;

async function pythonWithPip(): Promise<string> {
  virtualenv ??= ensureVirtualenv("pytest", ["pytest"]);
  return (await virtualenv) ?? "python3";
}

function run(cwd: string, command: string, ...args: string[]): void {
  execFileSync(command, args, { cwd, stdio: "pipe" });
}
