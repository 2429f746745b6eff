import fs = require("node:fs");
import modules = require("node:module");
import path = require("node:path");

/**
 * Starts the project's own copy of a runner. The command is `node --require <preload> <package> <arguments>`, so
 * that the shim is loaded before all else. Nothing here needs the request, which may not have come yet.
 */
interface Installed {
  readonly folder: string;
  readonly major: number;
  readonly minor: number;
  readonly program: string;
}

const fromProject = modules.createRequire(path.resolve("package.json"));

function find(name: string, from = fromProject): Installed | undefined {
  // Not every package exports its manifest.
  const manifest = (from.resolve.paths(name) ?? [])
    .map((folder) => path.join(folder, name, "package.json"))
    .find((file) => fs.existsSync(file));
  if (!manifest) return undefined;
  const folder = path.dirname(fs.realpathSync(manifest));
  const { version, bin } = JSON.parse(fs.readFileSync(manifest, "utf8"));
  const [major = 0, minor = 0] = String(version).split(".").map(Number);
  return { folder, major, minor, program: path.join(folder, typeof bin === "string" ? bin : (bin?.[name] ?? "")) };
}

/** Has Node run `program` as if it had been named, with these arguments after the command's own. */
function redirect(program: string, more: readonly string[]): void {
  const { runMain } = modules.Module;
  process.argv.splice(1, 1, program);
  process.argv.push(...more);
  Reflect.set(modules.Module, "runMain", () => Reflect.apply(runMain, modules.Module, [program]));
}

/** Lets `replace` answer each `require`. It can load the real module first. */
function intercept(replace: (request: string, load: () => unknown) => unknown): void {
  const load = Reflect.get(modules.Module, "_load");
  Reflect.set(modules.Module, "_load", function (this: unknown, ...args: [string]) {
    return replace(args[0], () => Reflect.apply(load, this, args));
  });
}

/** The shim's modules hold the channel, and the project's own children should not load them. */
function hideShim(): void {
  const shims = path.join(__dirname, "../..");
  if (process.execArgv[1]?.startsWith(shims)) process.execArgv.splice(0, 2);
  for (const file of Object.keys(require.cache)) if (file.startsWith(shims)) delete require.cache[file];
}

declare namespace launcher {
  export type { Installed };
}

const launcher = { fromProject, find, redirect, intercept, hideShim };

export = launcher;
