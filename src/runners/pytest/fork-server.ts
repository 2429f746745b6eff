import { join } from "node:path";
import { z } from "zod";
import type { Execution, Layer, Nursery } from "../../sandbox/sandbox.ts";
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

/** What the base's runs have shown to be worth having in every fork. */
export interface Provisions {
  readonly libraries: readonly string[];
  readonly bytecode: Layer;
}

/** pytest, started once and forked for each run. Where it cannot be forked safely, every run is cold. */
export class ForkServer implements Standby {
  readonly #base: Snapshot;
  readonly #workshop: Workshop;
  readonly #shim: ShimProcess;
  readonly #provide: () => Provisions;
  readonly #provisions = Promise.withResolvers<Provisions>();

  /** `provide` is asked at the first run. */
  constructor(base: Snapshot, workshop: Workshop, shim: ShimProcess, provide: () => Provisions) {
    this.#base = base;
    this.#workshop = workshop;
    this.#shim = shim;
    this.#provide = provide;
  }

  /** pytest can load while the base is still running. */
  readonly start = once((): Promise<Serving | undefined> => {
    const started = this.#open(this.#provisions.promise);
    started.catch(() => {});
    return started;
  });

  async run(files: Snapshot, request: ShimRequest, launch: Launch): Promise<Execution | undefined> {
    const edits = editsBetween(this.#base, files);
    const serving = edits && (await this.#serving());
    if (!serving || serving.read.some((path) => Object.hasOwn(edits, path))) return undefined;
    return await this.#workshop.runForked(serving.nursery, { ...launch, input: JSON.stringify({ ...request, edits }) });
  }

  readonly #serving = once(async (): Promise<Serving | undefined> => {
    const provisions = this.#provide();
    this.#provisions.resolve(provisions);
    // A library may start threads as it loads, and then it has to load in each fork.
    return (await this.start()) ?? (await this.#open(Promise.resolve({ ...provisions, libraries: [] })));
  });

  async #open(provisions: Promise<Provisions>): Promise<Serving | undefined> {
    const input = JSON.stringify({ ...this.#shim.extras, serve: true });
    const finalInput = provisions.then(({ libraries, bytecode }) => {
      const files = [...bytecode].map(([path, state]) => [path, state?.content.toString("base64")]);
      return JSON.stringify({ libraries, bytecode: Object.fromEntries(files) });
    });
    const nursery = await this.#workshop.openNursery(this.#base, {
      ...this.#shim,
      input,
      finalInput,
      folders: this.#folders(),
    });
    const read = nursery && parseJson(Buffer.from(nursery.greeting), z.array(z.string()));
    return nursery && read && "value" in read ? { nursery, read: read.value } : undefined;
  }

  #folders(): string[] {
    const folders = new Set([".", ...[...this.#base.paths].flatMap(foldersAbove)]);
    const caches = [...folders].map((folder) => join(folder, "__pycache__"));
    return [...folders, ...caches.filter((cache) => isRealFolder(join(this.#workshop.target.folder, cache)))];
  }
}
