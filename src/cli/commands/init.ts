import { init } from "../../operations/init.ts";
import { type Action, answer } from "../action.ts";

export const initAction: Action = async (repo, { json }) => {
  const result = await init({ repo });
  return answer(result, json, true, [`Wrote ${result.path}. Commit it: the base's policy does the judging.`]);
};
