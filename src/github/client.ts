import { request } from "@octokit/request";
import type { z } from "zod";
import { redact } from "../proposers/redact.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { describeIssues } from "../support/json.ts";
import { oneLine, shorten } from "../support/text.ts";
import { version } from "../support/version.ts";
import type { Token } from "./settings.ts";

export interface ClientOptions {
  readonly apiUrl: string;
  /** `OWNER/NAME`. */
  readonly repository: string;
  readonly token: Token;
  /** The rights that the token needs, in words. */
  readonly rights: string;
  readonly timeoutMs: number;
}

type Parameters = Readonly<Record<string, unknown>>;

export class GitHubError extends SetupError {
  readonly status: number | undefined;
  /** Set where GitHub asks for a pause. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, status?: number, retryAfterMs?: number) {
    super("github_failed", message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }

  /** Whether the request may have been carried out all the same. */
  get isUncertain(): boolean {
    return this.status === undefined || this.status === 408 || this.status >= 500;
  }
}

/** One repository's part of the REST API. It repeats no request. A route is such as `GET /pulls`. */
export class GitHub {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  async ask<T>(route: string, parameters: Parameters, schema: z.ZodType<T>, signal?: AbortSignal): Promise<T> {
    const parsed = schema.safeParse(await this.#send(route, parameters, signal));
    if (parsed.success) return parsed.data;
    const problem = shorten(describeIssues(parsed.error), 200);
    throw new GitHubError(`The answer to ${route} is not GitHub's (${problem}). Check --github-api-url.`, 200);
  }

  /** `undefined` where there are more than `mostBytes`. `fetch` drops the token at a redirect to another origin. */
  download(route: string, parameters: Parameters, mostBytes: number, signal: AbortSignal): Promise<Buffer | undefined> {
    return this.#send(route, parameters, signal, async (body) => {
      const chunks: Uint8Array[] = [];
      let bytes = 0;
      for await (const chunk of body) {
        bytes += chunk.length;
        if (bytes > mostBytes) return undefined;
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    });
  }

  async #send<T = unknown>(
    route: string,
    parameters: Parameters,
    signal: AbortSignal | undefined,
    read?: (body: AsyncIterable<Uint8Array>) => Promise<T>,
  ): Promise<T> {
    const { apiUrl, repository, token, timeoutMs } = this.#options;
    const [method, path = ""] = route.split(" ");
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    try {
      const { data } = await request(`${method} /repos/${repository}${path}`, {
        ...parameters,
        baseUrl: apiUrl,
        headers: {
          authorization: `Bearer ${token.value}`,
          "user-agent": `patchwarden/${version}`,
          "x-github-api-version": "2022-11-28",
        },
        request: {
          signal: AbortSignal.any([limit.signal, ...(signal ? [signal] : [])]),
          parseSuccessResponseBody: !read,
        },
      });
      // The library takes a body that was cut off for an empty one.
      limit.signal.throwIfAborted();
      return read ? await read(data) : data;
    } catch (error) {
      throw this.#failure(route, error);
    } finally {
      clearTimeout(timer);
    }
  }

  #failure(route: string, error: unknown): GitHubError {
    const { repository, token, rights } = this.#options;
    const { status, headers = {} } = Object(error).response ?? {};
    const said = shorten(oneLine(redact(messageOf(error), { [token.variable]: token.value })), 400);
    const what = `${route} on ${repository} failed (${status ? `${status}: ` : ""}${said}).`;
    if (status === 429 || headers["retry-after"] || headers["x-ratelimit-remaining"] === "0") {
      const seconds = Number(headers["retry-after"]) || 60;
      return new GitHubError(`${what} GitHub is limiting requests, so try again later.`, status, seconds * 1000);
    }
    const advice = [401, 403, 404].includes(status)
      ? `Check the names, and that ${token.variable} has ${rights} there.`
      : status < 500
        ? ""
        : "Check --github-api-url and the network.";
    return new GitHubError(`${what} ${advice}`.trim(), status);
  }
}
