import { printable } from "../../src/support/text.ts";

export class ApiError extends Error {
  /** 0 where no answer came. */
  readonly status: number;
  readonly retryAfterMs: number;

  constructor(status: number, message: string, retryAfterMs = 0) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }

  /** Whether the same request may well work later. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** `fetch`, where anything but success is an `ApiError` with words for the reader. */
export async function request(path: string, options: RequestInit): Promise<Response> {
  const response = await fetch(path, options).catch(() => {
    throw new ApiError(0, "The server does not answer. Check that it is running.");
  });
  if (response.ok) return response;
  const body = await jsonOf<{ error?: { message?: string } } | null>(response).catch(() => null);
  const seconds = Number(response.headers.get("retry-after")) || 0;
  const said = body?.error?.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(response.status, said, seconds * 1000);
}

/** All that the server says is read by this, which spells out the characters that could hide or reorder text. */
export function fromJson<T>(json: string): T {
  return JSON.parse(json, (_, part) => (typeof part === "string" ? printable(part) : part));
}

export async function jsonOf<T>(response: Response): Promise<T> {
  return fromJson(await response.text());
}

/** Waits `ms`, or as long as the server asked. */
export function pause(ms: number, error?: unknown): Promise<void> {
  const asked = error instanceof ApiError ? error.retryAfterMs : 0;
  return new Promise((resolve) => setTimeout(resolve, Math.max(ms, asked)));
}
