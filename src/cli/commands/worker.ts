import { workUntil } from "../../jobs/fleet.ts";
import type { Action } from "../action.ts";
import { toldToEnd } from "../signals.ts";

export const workerAction: Action = async (_, flags) => {
  // An open channel to the supervisor would keep the process alive, even after an error.
  await workUntil(toldToEnd(), flags).finally(() => process.connected && process.disconnect?.());
  return 0;
};
