import { verify } from "../../operations/verify.ts";
import { type Action, attended } from "../action.ts";
import { readInputOrStdin } from "../input.ts";
import { passes, report } from "../summary.ts";

export const verifyAction: Action = async (repo, { json, allowUnproven, patch: file, ...flags }) => {
  const patch = typeof file === "string" ? await readInputOrStdin(file, "the patch") : undefined;
  const result = await attended(json, (context) => verify({ ...flags, repo, patch }, context));
  return report(result, json, passes(result, allowUnproven));
};
