import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { JobError } from "../jobs/job-error.ts";
import { log } from "../jobs/log.ts";
import { SetupError } from "../support/errors.ts";

export const errorSchema = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** Any other refusal is a 400. */
const statuses: Readonly<Record<string, ContentfulStatusCode>> = {
  unauthorized: 401,
  ...{ not_allowed: 403, repository_not_allowed: 403, not_found: 404 },
  ...{ preparation_used: 409, preparation_unusable: 409, key_used: 409 },
  ...{ link_expired: 410, input_too_large: 413, queue_full: 429, rate_limited: 429, unavailable: 503 },
};

/** Sets the answer's status and headers, and gives what its body is to say. */
export function refusalFor(error: unknown, http: Context): z.output<typeof errorSchema>["error"] {
  if (!(error instanceof SetupError || error instanceof JobError)) {
    log.error("request failed", { err: error });
    const message =
      "The job store did not answer, or patchwarden itself failed. Try again; the server's log has the cause.";
    return refusalFor(new JobError("unavailable", message, 1), http);
  }
  const { code, message } = error;
  if (error instanceof JobError && error.retryAfterSeconds) http.header("Retry-After", String(error.retryAfterSeconds));
  if (code === "unauthorized") http.header("WWW-Authenticate", 'Bearer realm="patchwarden"');
  http.status(statuses[code] ?? 400);
  return { code, message };
}

export function unauthorized(): JobError {
  return new JobError("unauthorized", "Send your token as `Authorization: Bearer TOKEN`.");
}
