export const setupCodes = [
  "usage_error",
  "target_unusable",
  "target_mismatch",
  "repository_not_allowed",
  "not_allowed",
  "invalid_policy",
  "sandbox_unavailable",
  "no_tests_found",
  "runner_unavailable",
  "missing_plugin",
  "missing_dependency",
  "install_failed",
  "base_cannot_run",
  "unknown_test",
  "provider_unavailable",
  "input_too_large",
  "storage_failed",
  "github_failed",
  "result_untrusted",
] as const;

export type SetupCode = (typeof setupCodes)[number];

/** Nothing could be judged, through no fault of a patch. The message names the cause and the next step. */
export class SetupError extends Error {
  override readonly name = "SetupError";
  readonly code: SetupCode;

  constructor(code: SetupCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Runs `read`, giving `undefined` where the path is absent, or went away with its process. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESRCH", "ELOOP"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}
