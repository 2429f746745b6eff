import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { GitHub, GitHubError } from "../client.ts";
import type { Token } from "../settings.ts";
import { type ActionsOptions, actionsRights } from "./options.ts";
import { replyArtifact } from "./reply.ts";

const runSchema = z.object({
  id: z.int(),
  html_url: z.url(),
  display_title: z.string(),
  event: z.string(),
  path: z.string(),
  head_branch: z.string().nullable(),
  head_sha: z.string(),
  status: z.string().nullable(),
  conclusion: z.string().nullable(),
  head_repository: z.object({ full_name: z.string() }),
});
const artifactSchema = z.object({
  id: z.int(),
  name: z.string(),
  size_in_bytes: z.int(),
  expired: z.boolean(),
  digest: z.string().nullish(),
  workflow_run: z.object({ id: z.int(), head_sha: z.string() }).nullish(),
});

export type Run = z.output<typeof runSchema>;
export type Upload = z.output<typeof artifactSchema>;

/** GitHub gives no more of a filtered list. */
const [mostPages, perPage] = [10, 100];
const clockSkewMs = 10 * 60_000;

export function titleFor(nonce: string): string {
  return `patchwarden ${nonce}`;
}

/** The pinned workflow, for one job. Every request needs only the token's rights to Actions. */
export class Workflow {
  readonly #github: GitHub;
  readonly #options: ActionsOptions;
  readonly #signal: AbortSignal;
  readonly #onTrouble: (message: string) => void;

  constructor(options: ActionsOptions, token: Token, signal: AbortSignal, onTrouble: (message: string) => void) {
    const { githubApiUrl: apiUrl, actionsRepo: repository, actionsPatience } = options;
    this.#github = new GitHub({ apiUrl, repository, token, rights: actionsRights, timeoutMs: actionsPatience * 1000 });
    this.#options = options;
    this.#signal = signal;
    this.#onTrouble = onTrouble;
  }

  /** It throws only where GitHub surely started no run. A shutdown does not cut it off, since nobody sends it again. */
  async dispatch(nonce: string, payload: string): Promise<void> {
    const { actionsWorkflow: workflow, actionsRef: ref } = this.#options;
    const request = { workflow, ref, inputs: { nonce, payload } };
    try {
      await this.#github.ask("POST /actions/workflows/{workflow}/dispatches", request, z.unknown());
    } catch (error) {
      if (!(error instanceof GitHubError && error.isUncertain)) throw error;
      this.#onTrouble("GitHub did not confirm the dispatch, so the run is looked up");
    }
  }

  /** `since` is a time before the dispatch. */
  async find(nonce: string, since: number): Promise<Run> {
    const { actionsPatience, actionsWorkflow } = this.#options;
    for (const endsAt = performance.now() + actionsPatience * 1000; ; await this.#pause()) {
      const isLastLook = performance.now() >= endsAt;
      const run = await this.#patiently(() => this.#lookUp(nonce, since, this.#signal));
      if (run) return run;
      if (isLastLook)
        throw new GitHubError(
          `No run of this job appeared in ${actionsPatience} s, and a job is never sent twice. Start a new one. If that fails too, check the run-name in ${actionsWorkflow}.`,
        );
    }
  }

  async ended(run: Run): Promise<Run> {
    let latest = run;
    while (latest.status !== "completed") {
      await this.#pause();
      latest = await this.#get("/actions/runs/{id}", { id: run.id }, runSchema);
    }
    return latest;
  }

  async uploadsOf({ id }: Run): Promise<Upload[]> {
    const listing = z.object({ artifacts: z.array(artifactSchema) });
    return (await this.#get("/actions/runs/{id}/artifacts", { id, name: replyArtifact }, listing)).artifacts;
  }

  download({ id }: Upload, mostBytes: number): Promise<Buffer | undefined> {
    return this.#patiently(() =>
      this.#github.download("GET /actions/artifacts/{id}/zip", { id }, mostBytes, this.#signal),
    );
  }

  /** Tries once, and only to save the runner's time: the run's result is not read either way. */
  async cancel(nonce: string, since: number): Promise<void> {
    try {
      const run = await this.#lookUp(nonce, since);
      if (run && run.status !== "completed")
        await this.#github.ask("POST /actions/runs/{id}/cancel", { id: run.id }, z.unknown());
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
    }
  }

  /** The earliest with the nonce. Anyone who can see a run's title can start a later one with it. */
  async #lookUp(nonce: string, since: number, signal?: AbortSignal): Promise<Run | undefined> {
    const created = `>=${new Date(since - clockSkewMs).toISOString().replace(/\.\d+/, "")}`;
    const filter = { workflow: this.#options.actionsWorkflow, event: "workflow_dispatch", created, per_page: perPage };
    const listing = z.object({ workflow_runs: z.array(runSchema) });
    const runs: Run[] = [];
    for (let page = 1; page <= mostPages && runs.length === (page - 1) * perPage; page++) {
      const found = await this.#github.ask(
        "GET /actions/workflows/{workflow}/runs",
        { ...filter, page },
        listing,
        signal,
      );
      runs.push(...found.workflow_runs);
    }
    return runs.filter(({ display_title }) => display_title === titleFor(nonce)).sort((a, b) => a.id - b.id)[0];
  }

  #get<T>(path: string, parameters: Record<string, unknown>, schema: z.ZodType<T>): Promise<T> {
    return this.#patiently(() => this.#github.ask(`GET ${path}`, parameters, schema, this.#signal));
  }

  /** A read is safe to repeat. The job's own time limit ends the trying. */
  async #patiently<T>(read: () => Promise<T>): Promise<T> {
    for (let failures = 0; ; failures++) {
      try {
        return await read();
      } catch (error) {
        this.#signal.throwIfAborted();
        if (!(error instanceof GitHubError && (error.isUncertain || error.retryAfterMs))) throw error;
        this.#onTrouble("GitHub is not answering, so it is asked again");
        await this.#pause(error.retryAfterMs, 2 ** Math.min(failures, 4));
      }
    }
  }

  #pause(ms?: number, times = 1): Promise<void> {
    return sleep(ms ?? this.#options.actionsPoll * 1000 * times, undefined, { signal: this.#signal });
  }
}
