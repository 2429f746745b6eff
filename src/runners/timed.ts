import { Clock } from "./clock.ts";
import type { RunRequest } from "./runner.ts";
import { type Task, untilClosedMs } from "./task.ts";

/** Bounds a command that tells nothing of single tests, so that only the time for a whole process applies. */
export function runTimed<T>(
  { timeoutMs, retimed, signal }: Pick<RunRequest, "timeoutMs" | "retimed" | "signal">,
  run: (limits: Pick<Task, "timeoutMs" | "signal" | "onStart">) => Promise<T>,
): Promise<T> {
  const late = new AbortController();
  const clock = new Clock({ timeoutMs, patienceMs: Infinity }, () => late.abort());
  void retimed?.then((timing) => clock.retime({ ...timing, patienceMs: Infinity }));
  return run({
    timeoutMs: untilClosedMs,
    signal: AbortSignal.any([late.signal, signal ?? []].flat()),
    onStart: () => clock.start(),
  }).finally(() => clock.stop());
}
