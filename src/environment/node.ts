import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ifPresent } from "../support/errors.ts";
import { foldersAbove, holdsHome, isWithin, realPath } from "../support/places.ts";
import type { Target } from "../target/target.ts";
import type { Toolchain } from "./environment.ts";
import { linkedPackages } from "./linked.ts";

/** The Node that runs patchwarden, with every `node_modules` that the project's imports can reach. */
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
  const bin = dirname(process.execPath);
  // A Node unpacked straight into ~/bin or ~/.local/bin shares that folder with much else.
  const ownsFolder =
    existsSync(join(bin, "../include/node")) && !holdsHome(dirname(bin)) && !bin.endsWith("/.local/bin");
  const runtime = ownsFolder ? [bin, join(bin, "../lib")] : [process.execPath];
  return {
    executable: process.execPath,
    description: `Node ${process.version}`,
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
