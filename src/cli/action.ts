import type { Context } from "../operations/operation.ts";
import type { RunEvent } from "../search/events.ts";
import { oneLine } from "../support/text.ts";
import { print, printJson, tell } from "./output.ts";
import { disclosureOf, Progress } from "./progress.ts";
import { toldToEnd } from "./signals.ts";

/** What a command does. It answers with the exit code. */
export type Action = (argument: string, flags: Record<string, unknown>) => Promise<number>;

/** Shows progress, and turns Ctrl-C into an orderly end with its evidence. A second one ends the process at once. */
export async function attended<T>(
  quiet: unknown,
  run: (context: Context & { signal: AbortSignal }) => Promise<T>,
): Promise<T> {
  const cancel = new AbortController();
  const progress = quiet ? undefined : new Progress();
  void toldToEnd().then(() => cancel.abort());
  try {
    return await run({ signal: cancel.signal, onEvent: progress?.show ?? disclose });
  } finally {
    progress?.end();
  }
}

/** Where source is about to go is said even with no progress. */
function disclose(event: RunEvent): void {
  const line = disclosureOf(event);
  if (line) tell(oneLine(line));
}

export function answer(result: object, json: unknown, succeeded: boolean, lines: readonly string[]): number {
  if (json) printJson(result);
  else print(lines.map(oneLine).join("\n"));
  return succeeded ? 0 : 1;
}
