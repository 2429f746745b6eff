import { setImmediate } from "node:timers/promises";
import type { Reason } from "../referee/reasons.ts";
import { SetupError } from "../support/errors.ts";
import { explained } from "../support/storage.ts";
import type { Context } from "./operation.ts";

/** Ctrl-C also kills a program that we are waiting for, and we learn of that first. Two turns take in one poll. */
export async function signalsHeard(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

/** Why a run that threw has no verdict on any candidate. */
export function reasonFor(thrown: unknown, deadline: AbortSignal, context: Context): Reason {
  const error = explained(thrown);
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
