import { repair } from "../../operations/repair.ts";
import { type Action, attended } from "../action.ts";
import { report } from "../summary.ts";

export const repairAction: Action = async (repo, { json, ...flags }) => {
  const result = await attended(json, (context) => repair({ ...flags, repo }, context));
  return report(result, json, result.verdict === "verified");
};
