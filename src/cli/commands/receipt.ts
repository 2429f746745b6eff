import { showReceipt, verifyReceipt } from "../../operations/receipt.ts";
import { writeReceiptPage } from "../../operations/receipt-page.ts";
import { type Action, answer } from "../action.ts";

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
    ...(receipt.operation === "snippet"
      ? []
      : [
          `Project:   ${receipt.replay.repo}`,
          `Base:      ${receipt.base_commit ?? `working tree ${receipt.target_digest_before}`}`,
        ]),
    `Verdict:   ${receipt.verdict}`,
    ...receipt.reasons.map(({ code, message }) => `  - ${code}: ${message}`),
    ...(receipt.evidence_level ? [`Level:     ${receipt.evidence_level}`] : []),
    `Selection: ${receipt.selection}`,
    ...receipt.candidates.map(
      ({ index, status, sha256 }) => `  ${index === receipt.selected_index ? "*" : "-"} ${index} ${status} ${sha256}`,
    ),
    "The signature was not checked; `patchwarden receipt verify` does that.",
  ]);
};

export const receiptHtmlAction: Action = async (dir, { json, ...flags }) => {
  const written = await writeReceiptPage({ ...flags, dir });
  return answer(written, json, true, [
    `Wrote ${written.file}`,
    ...(written.names_sealed_tests
      ? ["It names the sealed tests, so keep it from agents. --withhold-sealed leaves them out."]
      : []),
  ]);
};
