import { serve } from "../../mcp/serve.ts";
import { deferred } from "../../support/collections.ts";
import { printable } from "../../support/text.ts";
import type { Action } from "../action.ts";
import { toldToEnd } from "../signals.ts";

/** On stdio, stdout is the protocol's alone. */
function log(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

export const mcpAction: Action = async (_, flags) => {
  const { promise: ended, resolve: end } = deferred<unknown>();
  void toldToEnd().then(end);
  const serving = await serve(flags, (error) => log(`patchwarden: ${error instanceof Error ? error.stack : error}`));
  if (serving.isStdio) process.stdin.once("end", end).once("close", end);
  for (const line of serving.banner) log(line);
  await ended;
  await serving.close();
  return 0;
};
