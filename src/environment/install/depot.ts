import { messageOf, SetupError } from "../../support/errors.ts";
import { isWithin } from "../../support/places.ts";
import { cacheStore, troubleWith } from "../../support/storage.ts";
import { type Cache, environmentsFolder } from "./cache.ts";
import { InstallError } from "./failure.ts";
import type { Depot, Entry, Site } from "./installer.ts";
import { openSite, type RunJob } from "./site.ts";

export interface DepotOptions extends Omit<Depot, "obtain"> {
  readonly cache: Cache;
  readonly runJob: RunJob;
  readonly signal: AbortSignal;
  /** Called when something is not in the cache. */
  readonly onInstall: (kind: string) => void;
}

/** Candidates that ask for the same thing at once share one making of it. */
export function openDepot({ cache, runJob, signal, onInstall, ...depot }: DepotOptions): Depot {
  const asked = new Map<string, Promise<Entry<unknown>>>();
  const make = async <Facts>(
    kind: string,
    key: unknown,
    fill: (site: Site) => Promise<Facts>,
  ): Promise<Entry<Facts>> => {
    if (isWithin(environmentsFolder(), depot.target.repository.top))
      throw new InstallError("The cache lies inside the project. Set XDG_CACHE_HOME to a folder outside it.");
    try {
      return await cache.obtain(kind, [key, depot.image?.id], async (folder, work) => {
        onInstall(kind);
        const site = openSite(folder, work, depot.target, runJob, signal);
        const facts = await fill(site);
        site.endDownloads();
        return facts;
      });
    } catch (error) {
      if (error instanceof SetupError || !(error as NodeJS.ErrnoException).syscall) throw error;
      const trouble =
        troubleWith(cacheStore(), error) ?? `${messageOf(error)}. Set XDG_CACHE_HOME to a writable folder`;
      throw new InstallError(`The cache cannot be used: ${trouble}.`);
    }
  };
  return {
    ...depot,
    obtain<Facts>(kind: string, key: unknown, fill: (site: Site) => Promise<Facts>) {
      const name = JSON.stringify([kind, key]);
      if (!asked.has(name)) asked.set(name, make(kind, key, fill));
      return asked.get(name) as Promise<Entry<Facts>>;
    },
  };
}
