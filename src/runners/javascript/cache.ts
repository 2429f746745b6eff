import { join } from "node:path";
import type { FileState } from "../../patch/change.ts";
import type { Layer, Workspace } from "../../sandbox/sandbox.ts";
import { mebibyte } from "../../support/units.ts";
import { readState } from "../../target/disk.ts";
import { surveyFolder } from "../../target/survey.ts";

/** In the project's folder, where a run's writes can be collected. */
export const cacheFolder = ".patchwarden-cache";
const mostBytes = 32 * mebibyte;

/** What a runner compiled in runs of the base, so that a short run need not compile it again. No candidate adds to it. */
export class CompiledCache {
  readonly #prefix: string;
  readonly #files = new Map<string, FileState>();
  #bytes = 0;

  constructor(prefix: string) {
    this.#prefix = prefix;
  }

  harvest({ written }: Workspace): void {
    const top = join(written, this.#prefix, cacheFolder);
    // Jest's timings would change the order of the files.
    for (const path of surveyFolder(top).files.filter((one) => !one.includes("perf-cache"))) {
      const isWanted = !this.#files.has(join(cacheFolder, path)) && this.#bytes <= mostBytes;
      const state = isWanted ? readState(join(top, path)) : undefined;
      if (state?.mode !== "file") continue;
      this.#files.set(join(cacheFolder, path), state);
      this.#bytes += state.content.length;
    }
  }

  get layer(): Layer {
    return new Map(this.#files);
  }
}
