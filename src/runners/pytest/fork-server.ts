import { join } from "node:path";
import { z } from "zod";
import type { Execution, Nursery } from "../../sandbox/sandbox.ts";
import { once } from "../../support/collections.ts";
import { parseJson } from "../../support/json.ts";
import { foldersAbove, isRealFolder } from "../../support/places.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { ShimRequest } from "../protocol.ts";
import type { ShimProcess } from "../shim-process.ts";
import { editsBetween, type Launch, type Standby } from "../standby.ts";
import type { Workshop } from "../workshop.ts";

interface Serving {
  readonly nursery: Nursery;
  /** The project's files that pytest read before it forked. A change to one would go unseen. */
  readonly read: readonly string[];
}

/** pytest, started once and forked for each run. Where it cannot be forked safely, every run is cold. */
export class ForkServer implements Standby {
  readonly #base: Snapshot;
  readonly #workshop: Workshop;
  readonly #describe: () => { shim: ShimProcess; preload: readonly string[] };

  /** `describe` is asked at the first run, when the base has shown which libraries its tests import. */
  constructor(base: Snapshot, workshop: Workshop, describe: () => { shim: ShimProcess; preload: readonly string[] }) {
    this.#base = base;
    this.#workshop = workshop;
    this.#describe = describe;
  }

  async run(files: Snapshot, request: ShimRequest, launch: Launch): Promise<Execution | undefined> {
    const edits = editsBetween(this.#base, files);
    const serving = edits && (await this.#serving());
    if (!serving || serving.read.some((path) => Object.hasOwn(edits, path))) return undefined;
    return await this.#workshop.runForked(serving.nursery, { ...launch, input: JSON.stringify({ ...request, edits }) });
  }

  readonly #serving = once(async (): Promise<Serving | undefined> => {
    const { shim, preload } = this.#describe();
    // A library may start threads as it loads, and then it has to load in each fork.
    return (await this.#open(shim, preload)) ?? (preload.length > 0 ? await this.#open(shim, []) : undefined);
  });

  async #open(shim: ShimProcess, preload: readonly string[]): Promise<Serving | undefined> {
    const input = JSON.stringify({ ...shim.extras, preload });
    const nursery = await this.#workshop.openNursery(this.#base, { ...shim, input }, this.#folders());
    const read = nursery && parseJson(Buffer.from(nursery.greeting), z.array(z.string()));
    return nursery && read && "value" in read ? { nursery, read: read.value } : undefined;
  }

  #folders(): string[] {
    const folders = new Set([".", ...[...this.#base.paths].flatMap(foldersAbove)]);
    const caches = [...folders].map((folder) => join(folder, "__pycache__"));
    return [...folders, ...caches.filter((cache) => isRealFolder(join(this.#workshop.target.folder, cache)))];
  }
}
