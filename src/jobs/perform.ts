import type { Grant } from "../operations/services/grant.ts";
import { type ServiceName, services } from "../operations/services/index.ts";
import { progressOf } from "../operations/services/progress.ts";
import { Redaction } from "../operations/services/redaction.ts";
import type { Service } from "../operations/services/service.ts";
import { SnippetRuntime } from "../operations/snippet.ts";
import type { RunEvent } from "../search/events.ts";
import { SetupError } from "../support/errors.ts";
import type { Perform } from "./worker.ts";

/** Runs jobs' services, and keeps the snippets' interpreter warm until it is closed. */
export function performerWithin(grant: Grant): { perform: Perform; close: () => Promise<unknown> } {
  const snippets = new SnippetRuntime(grant.snippets);
  const perform: Perform = async ({ kind, input }, signal, note) => {
    const service: Service = services[kind as ServiceName];
    const onEvent = (event: RunEvent): void => {
      const line = progressOf(event);
      if (line) note(line);
    };
    try {
      // The grant is checked again, since a symlink may have moved while the job was queued.
      const work = service.admit(service.input.parse(input), grant);
      const { result, artifacts } = await work({ signal, onEvent, snippets });
      return { result: { [service.field]: result }, artifacts };
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      throw new SetupError(error.code, new Redaction({ root: null }, grant.run).text(error.message));
    }
  };
  return { perform, close: () => snippets.close() };
}
