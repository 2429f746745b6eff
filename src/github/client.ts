import { z } from "zod";
import { redact } from "../proposers/redact.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { parseJson } from "../support/json.ts";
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

const commonHeaders = {
  accept: "application/vnd.github+json",
  "content-type": "application/json",
  "user-agent": `patchwarden/${version}`,
  "x-github-api-version": "2022-11-28",
};
const longestPauseSeconds = 3600;
const complaintSchema = z.object({ message: z.string(), errors: z.unknown().optional() });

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
    const body = await this.#send(route, parameters, Infinity, signal);
    const parsed = parseJson(body?.length ? body : Buffer.from("null"), schema);
    if ("value" in parsed) return parsed.value;
    throw new GitHubError(
      `The answer to ${route} is not GitHub's (${this.#quote(parsed.problem)}). Check --github-api-url.`,
      200,
    );
  }

  /** `undefined` where there are more than `mostBytes`. `fetch` drops the token at a redirect to another origin. */
  download(route: string, parameters: Parameters, mostBytes: number, signal: AbortSignal): Promise<Buffer | undefined> {
    return this.#send(route, parameters, mostBytes, signal);
  }

  /** The parameters that the route does not name make the query of a GET, or else the body. */
  async #send(
    route: string,
    parameters: Parameters,
    mostBytes: number,
    signal?: AbortSignal,
  ): Promise<Buffer | undefined> {
    const { apiUrl, repository, token, timeoutMs } = this.#options;
    const [method, template = ""] = route.split(" ");
    const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(String(parameters[name])));
    const url = new URL(`${apiUrl}/repos/${repository}${path}`);
    const rest = Object.entries(parameters).filter(([name]) => !template.includes(`{${name}}`));
    if (method === "GET") for (const [name, value] of rest) url.searchParams.set(name, String(value));
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(new Error(`no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    try {
      const response = await fetch(url, {
        method,
        headers: { ...commonHeaders, authorization: `Bearer ${token.value}` },
        body: method === "GET" ? undefined : JSON.stringify(Object.fromEntries(rest)),
        signal: AbortSignal.any([limit.signal, ...(signal ? [signal] : [])]),
      });
      const body = await bytesOf(response, mostBytes);
      if (response.ok) return body;
      throw this.#failure(route, complaintIn(body) ?? response.statusText, response);
    } catch (error) {
      throw error instanceof GitHubError ? error : this.#failure(route, messageOf(Object(error).cause ?? error));
    } finally {
      clearTimeout(timer);
    }
  }

  #failure(route: string, said: string, { status, headers }: Partial<Response> = {}): GitHubError {
    const { repository, token, rights } = this.#options;
    const what = `${route} on ${repository} failed (${status ? `${status}: ` : ""}${this.#quote(said)}).`;
    if (status === 429 || headers?.has("retry-after") || headers?.get("x-ratelimit-remaining") === "0") {
      const asked = Number(headers?.get("retry-after"));
      const seconds = asked > 0 ? Math.min(asked, longestPauseSeconds) : 60;
      return new GitHubError(`${what} GitHub is limiting requests, so try again later.`, status, seconds * 1000);
    }
    if (status === undefined || status >= 500)
      return new GitHubError(`${what} Check --github-api-url and the network.`, status);
    const advice = ` Check the names, and that ${token.variable} has ${rights} there.`;
    return new GitHubError([401, 403, 404].includes(status) ? what + advice : what, status);
  }

  #quote(said: string): string {
    const { token } = this.#options;
    return shorten(oneLine(redact(said, { [token.variable]: token.value })), 400);
  }
}

async function bytesOf({ body }: Response, mostBytes: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function complaintIn(body: Buffer = Buffer.alloc(0)): string | undefined {
  const parsed = parseJson(body, complaintSchema);
  if ("problem" in parsed) return undefined;
  const { message, errors } = parsed.value;
  return errors ? `${message}: ${JSON.stringify(errors)}` : message;
}
