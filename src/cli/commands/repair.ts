import { setFlagsFromString } from "node:v8";
import { repair } from "../../operations/repair.ts";
import { type Action, attended } from "../action.ts";
import { report } from "../summary.ts";

export const repairAction: Action = async (repo, { json, ...given }) => {
  // Left to itself, V8 lets garbage grow to three times what is live, and a long race makes much of it.
  setFlagsFromString("--heap-growing-percent=50");
  const { pr, prBase, comment, yes, githubRepo, githubApiUrl, ...flags } = given;
  const publishing = { pr, prBase, comment, yes, githubRepo, githubApiUrl };
  if (Object.values(publishing).some((value) => value !== undefined))
    return await (await import("../publish.ts")).repairAndPublish({ ...flags, repo }, publishing, json);
  const result = await attended(json, (context) => repair({ ...flags, repo }, context));
  return report(result, json, result.verdict === "verified");
};
