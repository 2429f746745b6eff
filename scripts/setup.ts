import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import pLimit from "p-limit";
import { once } from "../src/support/collections.ts";
import { findProgram } from "../src/support/places.ts";

/** Tools that the tests and demos need and that no `npm ci` brings. Git ignores it. */
export const cache: string = resolve(".cache");

export function succeeds(
  command: string,
  args: readonly string[],
  options: { cwd?: string; loud?: boolean } = {},
): Promise<boolean> {
  const child = spawn(command, args, { cwd: options.cwd, stdio: options.loud ? ["inherit", 2, 2] : "ignore" });
  return new Promise((resolve) => child.on("error", () => resolve(false)).on("exit", (code) => resolve(code === 0)));
}

const installers: readonly (readonly string[])[] = [
  ["apt-get", "install", "-y", "--no-install-recommends"],
  ["dnf", "install", "-y"],
  ["pacman", "-S", "--noconfirm"],
  ["zypper", "install", "-y"],
  ["apk", "add"],
];

/** Parts are set up side by side, but a package manager takes one request at a time. */
export const withPackageManager = pLimit(1);

const isRoot = process.getuid?.() === 0;
const asRoot = (command: readonly string[]): Promise<boolean> =>
  succeeds(isRoot ? "env" : "sudo", command, { loud: true });
const updatePackageLists = once(() => asRoot(["apt-get", "update", "-qq"]));

/** As anyone but root, it asks first; with no terminal to ask on, it only says what to run. */
export function installSystemPackage(name: string): Promise<boolean> {
  return withPackageManager(async () => {
    const install = installers.find(([program = ""]) => findProgram(program));
    if (!install) return false;
    const shown = `sudo ${[...install, name].join(" ")}`;
    if (!isRoot && !(await agrees(`${name} is missing. Run \`${shown}\`? [y/N] `))) {
      console.error(`Not installed. To install it yourself: ${shown}`);
      return false;
    }
    if (install[0] === "apt-get") await updatePackageLists();
    return await asRoot([...install, name]);
  });
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return /^y/i.test(await terminal.question(question));
  } finally {
    terminal.close();
  }
}

export async function ensureProgram(program: string, systemPackage: string): Promise<boolean> {
  return findProgram(program) !== undefined || (await installSystemPackage(systemPackage));
}

/** Makes a virtualenv under the cache, unless it is there, and answers with its Python. */
export async function ensureVirtualenv(name: string, packages: readonly string[]): Promise<string | undefined> {
  const python = join(cache, name, "bin", "python");
  const create = (): Promise<boolean> => succeeds("python3", ["-m", "venv", "--clear", join(cache, name)]);
  const exists = existsSync(python) && (await succeeds(python, ["-m", "pip", "--version"]));
  const made =
    exists ||
    ((await ensureProgram("python3", "python3")) &&
      ((await create()) || ((await installSystemPackage("python3-venv")) && (await create()))));
  return made && (await succeeds(python, ["-m", "pip", "install", "--quiet", ...packages], { loud: true }))
    ? python
    : undefined;
}

/** Leaves `python3` on PATH with a pytest that reports subtests. The machine's own Python is never changed. */
export async function ensurePytest(): Promise<boolean> {
  if (await succeeds("python3", ["-c", "import pytest; assert pytest.version_tuple[0] >= 9"])) return true;
  const python = await ensureVirtualenv("pytest", ["pytest"]);
  if (python) process.env.PATH = `${resolve(python, "..")}${delimiter}${process.env.PATH}`;
  return python !== undefined;
}
