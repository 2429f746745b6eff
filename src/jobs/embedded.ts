import { join } from "node:path";
import { z } from "zod";
import type { Grant } from "../operations/services/grant.ts";
import { sha256 } from "../support/digest.ts";
import { stateFolder } from "../support/places.ts";
import { Desk } from "./desk.ts";
import { performerWithin } from "./perform.ts";
import { SqliteStore } from "./sqlite-store.ts";
import { Worker } from "./worker.ts";

const seconds = z
  .number()
  .positive()
  .max(21 * 86_400);

export const jobOptions = z.object({
  jobWorkers: z.int().min(1).max(256).default(2),
  maxQueued: z.int().min(1).default(32),
  rateLimit: z.int().min(1).default(120),
  jobTimeout: seconds.default(1800),
  jobExpiry: seconds.default(86_400),
});

export interface EmbeddedJobs {
  readonly desk: Desk;
  close(): Promise<void>;
}

/** The desk, a worker and the SQLite store, all in this process. */
export function openEmbeddedJobs(
  grant: Grant,
  options: z.output<typeof jobOptions>,
  onError: (error: unknown) => void,
): EmbeddedJobs {
  // A user's servers share one file, and none may run a job under rules that it was not started with.
  const queue = sha256(JSON.stringify(grant));
  const store = new SqliteStore(join(stateFolder(), "jobs", "v1.sqlite"), { queue, keepMs: options.jobExpiry * 1000 });
  const quota = { mostQueued: options.maxQueued, mostPerMinute: options.rateLimit };
  const performer = performerWithin(grant);
  const desk = new Desk({ store, grant, quota, onRequest: () => worker.wake() });
  const worker: Worker = new Worker({
    ...{ store, perform: performer.perform, onChange: desk.announce, onError },
    ...{ concurrency: options.jobWorkers, timeoutMs: options.jobTimeout * 1000 },
  });
  return {
    desk,
    async close() {
      for (const part of [desk, worker, performer, store]) await part.close();
    },
  };
}
