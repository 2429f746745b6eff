import { join } from "node:path";
import { requireSandbox } from "../operations/services/grant.ts";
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
export async function openEmbeddedJobs(grant: ServerGrant, options: JobOptions): Promise<EmbeddedJobs> {
  if (grant.isNetworked && !grant.actions) await requireSandbox(grant);
  const store = openEmbeddedStore(queueFor(grant), options);
  const performer = performerFor(grant);
  const desk = new Desk({ store, grant, quotaOf: () => quotaOf(options) });
  const worker = new Worker({ store, perform: performer.perform, ...paceOf(options) });
  return {
    desk,
    async close() {
      for (const part of [desk, worker, performer, store]) await part.close();
    },
  };
}

/**
 * A user's servers share one file, and none may run a job under rules that it was not started with.
 * Stored jobs are found by this name, so a new rule may change it only where that rule is set.
 */
export function queueFor(grant: ServerGrant): string {
  const { roots, allowed, takesUploads, isNetworked, run, repair, actions } = grant;
  const { oneAtATime, timeoutSeconds, requireSandbox, skipSandbox } = grant.snippets;
  const snippets = { oneAtATime, timeoutSeconds, requireSandbox, skipSandbox };
  const rules: Record<keyof ServerGrant, unknown> = {
    roots,
    allowed,
    takesUploads,
    isNetworked,
    run,
    repair,
    snippets,
    actions,
  };
  return sha256(JSON.stringify(rules));
}
