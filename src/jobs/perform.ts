import type { Grant } from "../operations/services/grant.ts";
import { admitJob } from "../operations/services/index.ts";
import { type Progress, progressOf } from "../operations/services/progress.ts";
import { Redaction } from "../operations/services/redaction.ts";
import type { Delivery } from "../operations/services/service.ts";
import { SnippetRuntime } from "../operations/snippet.ts";
import type { RunEvent } from "../search/events.ts";
import { SetupError } from "../support/errors.ts";
import { Scratch } from "../support/scratch.ts";
import type { NewJob } from "./store.ts";

type PerformHere = (
  job: Pick<NewJob, "kind" | "input">,
  signal: AbortSignal,
  note: (progress: Progress) => void,
) => Promise<Delivery<object>>;

/**
 * Runs jobs' services, and keeps the snippets' interpreter warm until it is closed.
 * With `storesRuns`, a run's folder goes into the store, to expire with its job, and nothing of it stays on disk.
 */
export function performerWithin(
  grant: Grant,
  { storesRuns = false } = {},
): { perform: PerformHere; close: () => Promise<unknown> } {
  const snippets = new SnippetRuntime(grant.snippets);
  const perform: PerformHere = async (job, signal, note) => {
    const onEvent = (event: RunEvent): void => {
      const progress = progressOf(event);
      if (progress) note(progress);
    };
    const scratch = storesRuns ? new Scratch() : undefined;
    try {
      // The grant is checked again, since a symlink may have moved while the job was queued.
      const { field, work } = admitJob(job, grant);
      const {
        result,
        artifacts = [],
        runs = [],
      } = await work({ signal, onEvent, snippets, runsFolder: scratch?.path });
      const packed = [];
      for (const run of storesRuns ? runs : [])
        packed.push(...(await (await import("../operations/services/originals.ts")).packRun(run)));
      return { result: { [field]: result }, artifacts: [...artifacts, ...packed] };
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      throw new SetupError(error.code, new Redaction({ root: null }, grant.run).text(error.message));
    } finally {
      scratch?.remove();
    }
  };
  return { perform, close: () => snippets.close() };
}
