import { serve } from "../../mcp/serve.ts";
import type { Action } from "../action.ts";
import { tell } from "../output.ts";
import { toldToEnd } from "../signals.ts";

export const mcpAction: Action = async (_, flags) => {
  const { promise: ended, resolve: end } = Promise.withResolvers<unknown>();
  void toldToEnd().then(end);
  const serving = await serve(flags);
  if (serving.isStdio) process.stdin.once("end", end).once("close", end);
  // On stdio, stdout is the protocol's alone.
  for (const line of serving.banner) tell(line);
  await ended;
  await serving.close();
  return 0;
};
