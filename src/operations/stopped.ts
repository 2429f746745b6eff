import type { Reason } from "../referee/reasons.ts";
import { SetupError } from "../support/errors.ts";
import type { Context } from "./operation.ts";

/** Why a run that threw has no verdict on any candidate. */
export function reasonFor(error: unknown, deadline: AbortSignal, context: Context): Reason {
  if (context.signal?.aborted) return { code: "cancelled", message: "The run was cancelled." };
  if (error instanceof SetupError) return { code: error.code, message: error.message };
  if (deadline.aborted)
    return {
      code: "base_cannot_run",
      message: "The run's time was up before the base's tests had finished. Raise --max-wall-seconds.",
    };
  return {
    code: "internal_error",
    message: `patchwarden itself failed; please report this. ${error instanceof Error ? error.stack : error}`,
  };
}
