import { lstatSync, readFileSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { Layer, Workspace } from "../../sandbox/sandbox.ts";
import { ifPresent, messageOf, SetupError } from "../../support/errors.ts";
import { isRealFolder, isWithin, liesInRealFolders, listFolder } from "../../support/places.ts";
import { decode } from "../../support/text.ts";
import { mebibyte } from "../../support/units.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Target } from "../../target/target.ts";
import { looksLikeJunit, parseJunit } from "./junit.ts";
import type { Account } from "./reported.ts";

const mostBytes = 32 * mebibyte;

/** The JUnit reports that `--junit` names: one file, the `.xml` files below a folder, or a glob. */
export class ReportFiles {
  /** Relative to the project. */
  readonly pattern: string;
  readonly matches: (path: string) => boolean;
  readonly #target: Target;

  constructor(given: string, target: Target) {
    const place = resolve(target.folder, given);
    if (!isWithin(place, target.folder)) {
      const why = isAbsolute(given) ? " The sandbox has a /tmp of its own, and keeps nothing else." : "";
      throw new SetupError(
        "usage_error",
        `--junit ${given} is outside the project. Have the command write its report below ${target.folder}; it is thrown away after each run.${why}`,
      );
    }
    const pattern = relative(target.folder, place);
    const isGlobbed = picomatch(pattern || ".", { dot: true });
    this.pattern = pattern;
    this.#target = target;
    this.matches = (path) =>
      path === pattern || isGlobbed(path) || (/\.xml$/i.test(path) && (pattern === "" || isWithin(path, pattern)));
  }

  /** Takes away every report that is there before the run, whether the user's or a patch's. */
  clearedFrom(files: Snapshot): Layer {
    const present = [...this.#below(this.#target.folder), ...files.layer.keys()].filter(this.matches);
    const stale = present.filter((path) =>
      path === this.pattern && files.read(path) ? true : looksLikeJunit(files.text(path)),
    );
    return new Map(stale.map((path) => [path, undefined]));
  }

  read({ written }: Workspace): Account {
    const { prefix } = this.#target.repository;
    const top = join(written, prefix);
    const paths = liesInRealFolders(written, `${prefix}.`) ? this.#below(top).filter(this.matches).sort() : [];
    if (paths.reduce((sum, path) => sum + lstatSync(join(top, path)).size, 0) > mostBytes)
      return { tests: [], faults: [`the reports at ${this.pattern} are over ${mostBytes} bytes`] };
    const accounts = paths.flatMap((path): Account[] => {
      const text = textIn(readFileSync(join(top, path)));
      try {
        return path === this.pattern || looksLikeJunit(text) ? [parseJunit(text)] : [];
      } catch (error) {
        return [{ tests: [], faults: [`${path} cannot be read as a JUnit report: ${messageOf(error)}`] }];
      }
    });
    if (accounts.length === 0) return { tests: [], faults: [`it wrote no JUnit report at ${this.pattern || "."}`] };
    return { tests: accounts.flatMap(({ tests }) => tests), faults: accounts.flatMap(({ faults }) => faults) };
  }

  /** The plain files that could match. No symlink is followed: one could lead anywhere on the host. */
  #below(top: string): string[] {
    const walk = (folder: string): string[] =>
      listFolder(join(top, folder)).flatMap((entry) => {
        if (entry.isFile()) return [join(folder, entry.name)];
        return entry.isDirectory() && !/^(\.git|node_modules)$/.test(entry.name) ? walk(join(folder, entry.name)) : [];
      });
    const from = (start: string): string[] => {
      if (!liesInRealFolders(top, start)) return [];
      if (isRealFolder(join(top, start))) return walk(start);
      return ifPresent(() => lstatSync(join(top, start)))?.isFile() ? [start] : [];
    };
    const literal = from(this.pattern);
    return literal.length > 0 ? literal : from(picomatch.scan(this.pattern).base);
  }
}

/** PowerShell and some .NET tools write UTF-16. */
function textIn(bytes: Buffer): string {
  return bytes[0] === 0xff && bytes[1] === 0xfe ? new TextDecoder("utf-16le").decode(bytes) : decode(bytes);
}
