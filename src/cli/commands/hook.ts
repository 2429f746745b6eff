import { buffer } from "node:stream/consumers";
import { answerHook } from "../../operations/agents/hook-call.ts";
import { type Action, attended } from "../action.ts";
import { printJson, tell } from "../output.ts";

export const hookAction: Action = async (event, flags) => {
  // An agent pipes its input in, and a person who tries the command has none to give.
  const input = process.stdin.isTTY ? Buffer.from("{}") : await buffer(process.stdin);
  const { reply, aside } = await attended(true, (context) => answerHook({ ...flags, event }, input, context));
  if (aside) tell(aside);
  printJson(reply);
  return 0;
};
