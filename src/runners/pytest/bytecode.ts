import { basename, dirname, join } from "node:path";
import type { FileState } from "../../patch/change.ts";
import type { Layer, Workspace } from "../../sandbox/sandbox.ts";
import { listFolder } from "../../support/places.ts";
import { mebibyte } from "../../support/units.ts";
import { readState } from "../../target/disk.ts";
import type { Snapshot } from "../../target/snapshot.ts";

const mostBytes = 32 * mebibyte;

/** What Python compiled in runs of the base, so that a short run need not compile it again. No candidate adds to it. */
export class Bytecode {
  readonly #base: Snapshot;
  readonly #prefix: string;
  readonly #compiled = new Map<string, FileState>();
  #bytes = 0;

  constructor(base: Snapshot, prefix: string) {
    this.#base = base;
    this.#prefix = prefix;
  }

  harvest({ written }: Workspace): void {
    for (const path of compiledBelow(written, "")) {
      const inProject = path.slice(this.#prefix.length);
      const isNew = path.startsWith(this.#prefix) && !this.#compiled.has(inProject);
      if (!isNew || this.#bytes > mostBytes || !isAsOnDisk(sourceOf(inProject), this.#base)) continue;
      const state = readState(join(written, path));
      if (state) this.#compiled.set(inProject, state);
      this.#bytes += state?.content.length ?? 0;
    }
  }

  over(files: Snapshot): Layer {
    return new Map([...this.#compiled].filter(([path]) => isAsOnDisk(sourceOf(path), files)));
  }
}

function isAsOnDisk(path: string, files: Snapshot): boolean {
  return files.has(path) && !files.layer.has(path);
}

function sourceOf(compiled: string): string {
  return join(compiled, "../..", `${basename(compiled).split(".")[0]}.py`);
}

function compiledBelow(top: string, folder: string): string[] {
  return listFolder(join(top, folder)).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return compiledBelow(top, path);
    return entry.isFile() && path.endsWith(".pyc") && basename(dirname(path)) === "__pycache__" ? [path] : [];
  });
}
