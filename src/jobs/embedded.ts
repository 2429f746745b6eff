import { join } from "node:path";
import { sha256 } from "../support/digest.ts";
import { stateFolder } from "../support/places.ts";
import { performerFor, type ServerGrant } from "./back-end.ts";
import { Desk } from "./desk.ts";
import { type JobOptions, paceOf, quotaOf } from "./options.ts";
import { SqliteStore } from "./sqlite/store.ts";
import { Worker } from "./worker.ts";

export interface EmbeddedJobs {
  readonly desk: Desk;
  close(): Promise<void>;
}

export function openEmbeddedStore(queue: string, { jobExpiry }: JobOptions): SqliteStore {
  return new SqliteStore(join(stateFolder(), "jobs", "v1.sqlite"), { queue, keepMs: jobExpiry * 1000 });
}

/** The desk, a worker and the SQLite store, all in this process. */
export function openEmbeddedJobs(
  grant: ServerGrant,
  options: JobOptions,
  onError: (error: unknown) => void,
): EmbeddedJobs {
  // A user's servers share one file, and none may run a job under rules that it was not started with.
  const store = openEmbeddedStore(sha256(JSON.stringify(grant)), options);
  const performer = performerFor(grant);
  const desk = new Desk({ store, grant, quotaOf: () => quotaOf(options) });
  const worker = new Worker({ store, perform: performer.perform, onError, ...paceOf(options) });
  return {
    desk,
    async close() {
      for (const part of [desk, worker, performer, store]) await part.close();
    },
  };
}
