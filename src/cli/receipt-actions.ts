import { showReceipt, verifyReceipt } from "../operations/receipt.ts";
import { replayReceipt } from "../operations/replay.ts";
import { type Action, answer, attended } from "./action.ts";

export const receiptVerifyAction: Action = async (dir, { json, ...flags }) => {
  const result = await verifyReceipt({ ...flags, dir });
  const valid = [`VALID: every file is as it was signed, by the key ${result.key_id.slice(0, 16)}.`];
  return answer(
    result,
    json,
    result.valid,
    result.valid ? valid : ["NOT VALID:", ...result.problems.map((problem) => `  - ${problem}`)],
  );
};

export const receiptShowAction: Action = async (dir, { json }) => {
  const receipt = await showReceipt({ dir });
  return answer(receipt, json, true, [
    `Run:       ${receipt.run_id} (${receipt.operation}), by ${receipt.actor}, at ${receipt.finished_at}`,
    `Project:   ${receipt.replay.repo}`,
    `Base:      ${receipt.base_commit ?? `working tree ${receipt.target_digest_before}`}`,
    `Verdict:   ${receipt.verdict}`,
    ...receipt.reasons.map(({ code, message }) => `  - ${code}: ${message}`),
    `Selection: ${receipt.selection}`,
    ...receipt.candidates.map(
      ({ index, status, sha256 }) => `  ${index === receipt.selected_index ? "*" : "-"} ${index} ${status} ${sha256}`,
    ),
    "The signature was not checked; `patchwarden receipt verify` does that.",
  ]);
};

export const receiptReplayAction: Action = async (dir, { json, ...flags }) => {
  const replay = await attended(json, (context) => replayReceipt({ ...flags, dir }, context));
  const { verdict, reasons, out } = replay.result;
  const outcome = replay.matches
    ? [`SAME: the patch is again ${verdict}.`]
    : ["DIFFERENT:", ...replay.differences, ...reasons.map(({ message }) => `  - ${message}`)];
  const exitCode = answer({ verdict, reasons, ...replay }, json, replay.matches, [...outcome, `Evidence: ${out}`]);
  return verdict === "inconclusive" ? 2 : exitCode;
};
