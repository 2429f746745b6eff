import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { remembered } from "../support/collections.ts";
import { ifPresent, SetupError } from "../support/errors.ts";
import { foldersAbove, holdsHome, isWithin, realPath } from "../support/places.ts";
import type { Target } from "../target/target.ts";
import type { Toolchain } from "./environment.ts";
import { linkedPackages } from "./linked.ts";

export interface NodeProgram {
  readonly executable: string;
  readonly version: string;
}

export const otherNodeAdvice = "Set PATCHWARDEN_NODE to the path of one that fits.";

/** The Node that runs a project's code. A project may need an older one than patchwarden does. */
export function projectNode(): NodeProgram {
  const named = process.env.PATCHWARDEN_NODE;
  return named ? nodeAt(named) : { executable: process.execPath, version: process.version };
}

const nodeAt = remembered((path: string): NodeProgram => {
  // A version manager's shim would not work in the sandbox, so the program is asked where it really is.
  const question = ["-p", "process.version + ' ' + process.execPath"];
  const { stdout } = spawnSync(path, question, { encoding: "utf8", cwd: "/", timeout: 10_000 });
  const [, version, executable] = /^(v[2-9]\d\S+) (.+)\n$/.exec(stdout ?? "") ?? [];
  if (version && executable) return { executable, version };
  throw new SetupError(
    "usage_error",
    `PATCHWARDEN_NODE is ${path}. Give the full path of Node 20 or later, or unset it.`,
  );
});

/** That Node, with every `node_modules` that the project's imports can reach. */
export function nodeToolchain(target: Target): Toolchain {
  const { top } = target.repository;
  const reachable = [target.folder, ...foldersAbove(target.folder)].map((folder) => join(folder, "node_modules"));
  const own = target.survey.nodeModules.map((path) => join(top, path));
  const present = reachable.filter((folder) => existsSync(folder));
  const linked = linkedPackages([...present, ...own].flatMap(symlinksIn), ["package.json"], target);
  const shared = own.map(realPath).filter((folder) => folder.endsWith("/node_modules") && !isWithin(folder, top));
  const node = bareNode();
  return {
    ...node,
    binFolders: [...present.map((folder) => join(folder, ".bin")), ...node.binFolders],
    readable: [...node.readable, ...present, ...shared, ...linked.readable],
    concealed: linked.concealed,
  };
}

export function bareNode(): Toolchain {
  const { executable, version } = projectNode();
  const bin = dirname(executable);
  // A Node unpacked straight into ~/bin or ~/.local/bin shares that folder with much else.
  const ownsFolder =
    existsSync(join(bin, "../include/node")) && !holdsHome(dirname(bin)) && !bin.endsWith("/.local/bin");
  const runtime = ownsFolder ? [bin, join(bin, "../lib")] : [executable];
  return {
    executable,
    description: `Node ${version}`,
    binFolders: [bin],
    readable: runtime,
    concealed: [],
    variables: {},
  };
}

function symlinksIn(folder: string): string[] {
  return (ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? []).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [join(folder, entry.name)];
    return entry.name.startsWith("@") ? symlinksIn(join(folder, entry.name)) : [];
  });
}
