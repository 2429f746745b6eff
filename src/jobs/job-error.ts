export type JobErrorCode = "not_found" | "queue_full" | "rate_limited" | "preparation_used" | "preparation_unusable";

/** A request about jobs that is turned down. The message names the cause and the next step. */
export class JobError extends Error {
  override readonly name = "JobError";
  readonly code: JobErrorCode;
  readonly retryAfterSeconds: number | undefined;

  constructor(code: JobErrorCode, message: string, retryAfterSeconds?: number) {
    super(message);
    this.code = code;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}
