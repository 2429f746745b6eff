import { setFlagsFromString } from "node:v8";
import { repair } from "../../operations/repair.ts";
import { type Action, attended } from "../action.ts";
import { report } from "../summary.ts";

export const repairAction: Action = async (repo, { json, ...flags }) => {
  // Left to itself, V8 lets garbage grow to three times what is live, and a long race makes much of it.
  setFlagsFromString("--heap-growing-percent=50");
  const result = await attended(json, (context) => repair({ ...flags, repo }, context));
  return report(result, json, result.verdict === "verified");
};
