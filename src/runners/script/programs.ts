import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import { installationOf, partsOf, scriptHead } from "../../sandbox/installations.ts";
import { unique } from "../../support/collections.ts";
import { findProgram, isFile, isWithin, realPath } from "../../support/places.ts";

/**
 * Shows the programs on the user's `PATH` that a command needs. `typed` are the operator's words. `implied` come from
 * the project's scripts, and can only ask for an installed tool: a lone script in `~/bin` may hold anything.
 */
export function programsFor(
  typed: readonly string[],
  implied: readonly string[],
  others: readonly Toolchain[],
): Toolchain {
  const provided = others.flatMap(({ binFolders }) => binFolders);
  const locate = (words: readonly string[]): string[] =>
    words
      .filter((word) => /^\w[\w.+-]*$/.test(word) && !provided.some((folder) => isFile(join(folder, word))))
      .flatMap((word) => findProgram(word) ?? []);
  const programs = unique([
    ...locate(typed),
    ...typed.filter((word) => word.startsWith("/") && /^s?bin$/.test(basename(dirname(word))) && isFile(word)),
    ...locate(implied).filter((program) => installationOf(realPath(program))),
  ]).filter((program) => !/^\/(usr\/)?s?bin\//.test(program) || !isWithin(realPath(program), "/usr"));
  return {
    executable: "/bin/sh",
    description: programs.join(", "),
    binFolders: unique(programs.map(dirname)),
    readable: programs.flatMap((program) => [program, ...interpreterOf(program)]).flatMap(neededBy),
    concealed: [],
    variables: {},
  };
}

function neededBy(program: string): string[] {
  const real = realPath(program);
  const tops = unique([program, real].flatMap((path) => installationOf(path) ?? []));
  return [program, real, ...tops.flatMap(partsOf)].filter(existsSync);
}

function interpreterOf(program: string): string[] {
  const [, path, name] = /^#!\s*(\S+)[ \t]*([\w.-]*)/.exec(scriptHead(program)) ?? [];
  return [(path?.endsWith("/env") && name ? findProgram(name) : path) ?? []].flat();
}
