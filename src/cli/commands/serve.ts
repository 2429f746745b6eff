import { serve } from "../../http/serve.ts";
import type { Action } from "../action.ts";
import { print } from "../output.ts";
import { toldToEnd } from "../signals.ts";

export const serveAction: Action = async (_, flags) => {
  const ended = toldToEnd();
  const server = await serve(flags);
  print(`Serving the page at ${server.url}/ and the API at ${server.url}/openapi.json\nTokens: ${server.tokensIn}`);
  await ended;
  await server.close();
  return 0;
};
