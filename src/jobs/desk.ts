import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { payloadFor } from "../github/backend/admission.ts";
import {
  type Artifact,
  chunkOf,
  type chunkRequest,
  type chunkSchema,
  type Original,
  unsealed,
} from "../operations/services/artifacts.ts";
import { type ServiceName, services } from "../operations/services/index.ts";
import type { Service } from "../operations/services/service.ts";
import { sha256 } from "../support/digest.ts";
import type { ServerGrant } from "./back-end.ts";
import { JobError } from "./job-error.ts";
import { titleOf } from "./job-view.ts";
import { isTerminal, type Job, type JobEvent, type JobStore, type Quota } from "./store.ts";

const pollMs = 250;
const cancelWaitMs = 10_000;

export interface DeskOptions {
  readonly store: JobStore;
  readonly grant: ServerGrant;
  readonly quotaOf: (tenant: string) => Quota;
}

export interface Watch {
  readonly signal?: AbortSignal;
  /** The last event that the watcher has seen. */
  readonly after?: number;
  readonly onEvent?: (event: JobEvent) => unknown;
}

/** Something that only one job may use up. The same request for it again gives that job. */
export interface SingleUse {
  readonly name: string;
  /** What any other request gets. */
  readonly refusal: JobError;
}

export function idempotencyKey(kind: ServiceName, key: string): SingleUse {
  const refusal = new JobError("key_used", "Another request had this Idempotency-Key. Give each request its own.");
  return { name: sha256(`${kind} ${key}`), refusal };
}

/** What every door does with jobs. It runs none, and holds nothing that another process would miss. */
export class Desk {
  readonly #options: DeskOptions;
  readonly #news = new EventEmitter().setMaxListeners(0);
  readonly #attended = new Set<Promise<Job>>();
  #isClosing = false;

  constructor(options: DeskOptions) {
    this.#options = options;
    options.store.subscribe(({ id }) => this.#news.emit(`of ${id}`));
  }

  /** `request` is what the service's input schema gave. */
  async submit(tenant: string, kind: ServiceName, request: object, spends?: SingleUse): Promise<Job> {
    const { store, grant, quotaOf } = this.#options;
    const service: Service = services[kind];
    // As the store will give it back.
    const input = JSON.parse(JSON.stringify(request));
    // What could not be sent is refused now, before it uses up a preparation.
    if (grant.actions) payloadFor({ kind, input }, grant, grant.actions);
    service.admit(input, grant);
    const id = `job_${randomBytes(24).toString("base64url")}`;
    const job = { id, tenant, kind, title: titleOf(input), input, spends: spends?.name };
    const admission = await store.add(job, quotaOf(tenant));
    if ("refused" in admission) {
      const { refused, retryAfterSeconds } = admission;
      const what = refused === "queue_full" ? "The queue is full" : "Too many jobs were started in the last minute";
      throw new JobError(refused, `${what}. Try again in ${retryAfterSeconds} s.`, retryAfterSeconds);
    }
    if ("added" in admission) return admission.added;
    if (isDeepStrictEqual(await store.input(tenant, admission.spentBy.id), input)) return admission.spentBy;
    throw spends?.refusal;
  }

  inputOf(tenant: string, id: string): Promise<unknown> {
    return this.#options.store.input(tenant, id);
  }

  /** Submits and waits. If the caller goes first, the job is cancelled: nobody else knows its id. */
  run(tenant: string, kind: ServiceName, request: object, waitMs: number, watch: Watch): Promise<Job> {
    return this.#attend(async () => {
      const { id } = await this.submit(tenant, kind, request);
      const job = await this.wait(tenant, id, waitMs, watch);
      return this.#hasLeft(watch) && !isTerminal(job) ? await this.cancel(tenant, id, 0) : job;
    });
  }

  /** The job once it has ended, or as it stands when the time is up or the signal fires. It changes nothing. */
  wait(tenant: string, id: string, waitMs: number, watch: Watch = {}): Promise<Job> {
    return this.#attend(() => this.#poll(tenant, id, waitMs, watch));
  }

  /** A running job counts as cancelled only once its processes are gone, so this waits for that. */
  async cancel(tenant: string, id: string, waitMs = cancelWaitMs): Promise<Job> {
    await this.#options.store.cancel(tenant, id);
    return await this.wait(tenant, id, waitMs);
  }

  async chunk(tenant: string, request: z.output<typeof chunkRequest>): Promise<z.output<typeof chunkSchema>> {
    const artifact = await this.#options.store.artifact(tenant, request.run_id, request.artifact);
    if (artifact) return chunkOf(artifact, request.offset, request.max_bytes);
    const why = "The id is wrong, the run has expired, or its result does not list it among the artifacts.";
    throw new JobError("not_found", `There is no ${request.artifact} for that run. ${why}`);
  }

  async original(
    { name: tenant, seesSealedTests }: { name: string; seesSealedTests: boolean },
    runId: string,
    part: Original,
  ): Promise<Artifact> {
    const { store } = this.#options;
    const whole = seesSealedTests ? await store.artifact(tenant, runId, unsealed(part)) : undefined;
    const found = whole ?? (await store.artifact(tenant, runId, part));
    if (found) return found;
    const why = "the id is wrong, or the run has expired or has no files to give";
    throw new JobError("not_found", `There is no ${part} of that run: ${why}.`);
  }

  /** Ends every wait, so that the store can be closed. */
  async close(): Promise<void> {
    this.#isClosing = true;
    await Promise.allSettled(this.#attended);
  }

  #hasLeft({ signal }: Watch): boolean {
    return this.#isClosing || signal?.aborted === true;
  }

  #attend(work: () => Promise<Job>): Promise<Job> {
    const working = work().finally(() => this.#attended.delete(working));
    this.#attended.add(working);
    return working;
  }

  async #poll(tenant: string, id: string, waitMs: number, watch: Watch): Promise<Job> {
    const { store } = this.#options;
    const endsAt = performance.now() + waitMs;
    for (let seen = watch.after ?? 0; ;) {
      const { promise: news, resolve: wake } = Promise.withResolvers<void>();
      const timer = setTimeout(wake, Math.max(0, Math.min(pollMs, endsAt - performance.now())));
      this.#news.once(`of ${id}`, wake);
      try {
        const job = await store.get(tenant, id);
        if (!job) throw new JobError("not_found", "There is no such job: the id is wrong, or it has expired.");
        for (const event of watch.onEvent ? await store.events(tenant, id, seen) : []) {
          seen = event.sequence;
          await watch.onEvent?.(event);
        }
        if (isTerminal(job) || this.#hasLeft(watch) || performance.now() >= endsAt) return job;
        await news;
      } finally {
        clearTimeout(timer);
        this.#news.off(`of ${id}`, wake);
      }
    }
  }
}
