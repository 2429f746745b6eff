import { messageOf } from "../../support/errors.ts";

/** What the errors of both SDKs have in common. */
interface ApiError extends Error {
  readonly status?: number;
  readonly code?: unknown;
  readonly requestID?: string | null;
  readonly headers?: Headers;
}

export interface Failure {
  readonly status: number | undefined;
  readonly requestId: string | null;
  readonly message: string;
  /** The same request would get the same answer. */
  readonly isHopeless: boolean;
  /** No answer came, but the model may have done the work. */
  readonly mayBeBilled: boolean;
  readonly retryAfterMs: number | undefined;
}

const passingStatuses = [408, 409, 429];
const neverConnected = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"];

export function failureOf(error: unknown): Failure {
  const { status, code, requestID, headers } = (error ?? {}) as Partial<ApiError>;
  const cause = firstCause(error);
  const isRefused = status !== undefined && status < 500 && !passingStatuses.includes(status);
  return {
    status,
    requestId: requestID ?? null,
    message: cause === error ? messageOf(error) : `${messageOf(error)} ${messageOf(cause)}`,
    isHopeless: isRefused || code === "insufficient_quota",
    mayBeBilled: status === undefined && !neverConnected.includes(String((cause as Partial<ApiError>)?.code)),
    retryAfterMs: headers && retryAfterMs(headers),
  };
}

function firstCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? firstCause(error.cause) : error;
}

/** `retry-after` holds seconds or a date. */
export function retryAfterMs(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number(headers.get("retry-after-ms") || Number.NaN),
    1000 * Number(after || Number.NaN),
    Date.parse(after) - Date.now(),
  ];
  return readings.find(Number.isFinite);
}
