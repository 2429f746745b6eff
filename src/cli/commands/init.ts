import { init } from "../../operations/init.ts";
import { type Action, answer } from "../action.ts";

export const initAction: Action = async (repo, { json, ...flags }) => {
  const result = await init({ ...flags, repo });
  const lines = result.files?.map(({ path, changed }) => (changed ? `Wrote ${path}.` : `Kept ${path} as it was.`));
  const policyLine = `Wrote ${result.path}. Commit it: the base's policy does the judging.`;
  return answer(result, json, true, [...(lines ?? [policyLine]), ...(result.notes ?? [])]);
};
