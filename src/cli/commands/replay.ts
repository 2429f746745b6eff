import { replayReceipt } from "../../operations/replay.ts";
import { type Action, answer, attended } from "../action.ts";

export const receiptReplayAction: Action = async (dir, { json, ...flags }) => {
  const replay = await attended(json, (context) => replayReceipt({ ...flags, dir }, context));
  const { verdict, reasons, out } = replay.result;
  const outcome = replay.matches
    ? [`SAME: the patch is again ${verdict}.`]
    : ["DIFFERENT:", ...replay.differences, ...reasons.map(({ message }) => `  - ${message}`)];
  const exitCode = answer({ verdict, reasons, ...replay }, json, replay.matches, [...outcome, `Evidence: ${out}`]);
  return verdict === "inconclusive" ? 2 : exitCode;
};
