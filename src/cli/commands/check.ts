import { check } from "../../operations/check.ts";
import { type Action, attended } from "../action.ts";
import { report } from "../summary.ts";

export const checkAction: Action = async (repo, { json, ...flags }) => {
  const result = await attended(json, (context) => check({ ...flags, repo }, context));
  return report(result, json, result.passed);
};
