import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { unique } from "../support/collections.ts";
import { holdsHome, isWithin, listFolder, realPath } from "../support/places.ts";

/** An installation keeps its settings, and so any token, beside these and not in them. The last is a compiler's target. */
const programParts = /^(bin|boot|include|lib|lib64|libexec|pkg|share|src|pyvenv\.cfg|\w+-(\w+-)?linux-\w+)$/;

/** A folder that holds one tool and nothing else. The home folder and `~/.local` are shared with everything. */
export function installationOf(program: string): string | undefined {
  const top = dirname(dirname(program));
  const isShared = holdsHome(top) || basename(top) === ".local";
  const hasLibraries = ["lib", "libexec", "share"].some((name) => existsSync(join(top, name)));
  return /^(bin|libexec)$/.test(basename(dirname(program))) && hasLibraries && !isShared ? top : undefined;
}

/** What an installation's programs need in order to run. */
export function partsOf(installation: string): string[] {
  return listFolder(installation)
    .flatMap(({ name }) => (programParts.test(name) ? join(installation, name) : []))
    .filter(existsSync);
}

/** The parts of the installations below `place` that the programs in `folder` only link to, or only start. */
export function installedBehind(folder: string, place: string): string[] {
  const mention = new RegExp(`(?<=[\\s"'])${RegExp.escape(place)}/[^\\s"']+`, "g");
  const programs = listFolder(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isSymbolicLink() ? realPath(path) : (entry.isFile() && scriptHead(path).match(mention)) || [];
  });
  return unique(programs.flatMap((path) => (isWithin(path, place) && installationOf(path)) || []))
    .filter((top) => top !== place)
    .flatMap(partsOf);
}

/** Empty for a program that is no script. */
export function scriptHead(program: string): string {
  const head = Buffer.alloc(256);
  try {
    const handle = openSync(program, "r");
    readSync(handle, head);
    closeSync(handle);
  } catch {
    // A program may be executable and not readable. It is then no script.
  }
  return head.toString().startsWith("#!") ? head.toString() : "";
}
