/** A request about jobs that is turned down, or a job that failed its caller. The message names the cause and the next step. */
export class JobError extends Error {
  override readonly name = "JobError";
  readonly code: string;
  readonly retryAfterSeconds: number | undefined;

  constructor(code: string, message: string, retryAfterSeconds?: number) {
    super(message);
    this.code = code;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}
