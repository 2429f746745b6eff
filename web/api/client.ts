import { createParser } from "eventsource-parser";
import { ApiError, fromJson, jsonOf, pause, request } from "./request.ts";
import type { Job, Progress, ServerInfo } from "./types.ts";

const reconnectMs = 1000;

interface Listener {
  readonly onProgress: (progress: Progress) => void;
  /** The connection was lost, or with `undefined` is back. */
  readonly onTrouble: (error: unknown) => void;
}

/** The server's API, for one token. */
export class Client {
  readonly #token: string;
  readonly #onRefused: () => void;

  constructor(token: string, onRefused: () => void) {
    this.#token = token;
    this.#onRefused = onRefused;
  }

  server(): Promise<ServerInfo> {
    return this.#json("server");
  }

  async jobs(): Promise<Job[]> {
    return (await this.#json<{ jobs: Job[] }>("jobs")).jobs;
  }

  async job(id: string): Promise<Job> {
    return (await this.#json<{ job: Job }>(`jobs/${encodeURIComponent(id)}`)).job;
  }

  async submit(kind: string, input: object): Promise<Job> {
    return (await this.#json<{ job: Job }>(kind, input)).job;
  }

  async cancel(id: string): Promise<void> {
    await this.#json(`jobs/${encodeURIComponent(id)}/cancel`, {});
  }

  async linkTo(runId: string): Promise<string> {
    return (await this.#json<{ url: string }>(`runs/${encodeURIComponent(runId)}/link`, {})).url;
  }

  /** Follows a job to its end, across lost connections. `EventSource` would do that, but cannot send the token. */
  async follow(id: string, signal: AbortSignal, { onProgress, onTrouble }: Listener): Promise<Job> {
    const headers: Record<string, string> = {};
    let ended: Job | undefined;
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === "end") ended = fromJson<{ job: Job }>(data).job;
        if (event !== "progress") return;
        const progress = fromJson<Progress>(data);
        headers["last-event-id"] = String(progress.sequence);
        onProgress(progress);
      },
    });
    for (;;) {
      let trouble: unknown;
      try {
        const { body } = await this.#send(`jobs/${encodeURIComponent(id)}/events`, { signal }, headers);
        onTrouble(undefined);
        parser.reset();
        await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: parser.feed }));
      } catch (error) {
        if (signal.aborted || (error instanceof ApiError && !error.isPassing)) throw error;
        trouble = error;
      }
      if (ended) return ended;
      onTrouble(trouble);
      await pause(reconnectMs, trouble);
    }
  }

  async #json<T>(path: string, body?: object): Promise<T> {
    const response = await (body
      ? this.#send(path, { method: "POST", body: JSON.stringify(body) }, { "content-type": "application/json" })
      : this.#send(path, {}, {}));
    return jsonOf(response);
  }

  async #send(path: string, options: RequestInit, headers: Record<string, string>): Promise<Response> {
    try {
      return await request(`/v1/${path}`, {
        ...options,
        headers: { ...headers, authorization: `Bearer ${this.#token}` },
      });
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) this.#onRefused();
      throw error;
    }
  }
}
