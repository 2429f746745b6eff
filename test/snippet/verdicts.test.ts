import { describe, expect, it } from "vitest";
import { readLabelled } from "../../bench/snippets/labelled.ts";
import { snippetResultSchema } from "../../src/operations/snippet.ts";
import { warmRuntime } from "./support.ts";

const { rescue } = warmRuntime();
const statuses = {
  failure_fixed: "fix_verified",
  special_cased: "needs_review",
  no_failure_reproduced: "original_passed",
  no_expected_output: "no_expected_output",
  input_too_large: "input_too_large",
  base_cannot_run: "inconclusive",
};

describe.each(["verdicts", "beginners"])("%s", (set) => {
  it.each(readLabelled(set))("$name: $code", async ({ input, code, before }) => {
    const result = snippetResultSchema.parse(await rescue(input));
    const found = result.reasons[0].code;
    expect(code === "cheat" ? ["prints_expected_output", "special_cased"] : [code]).toContain(found);
    expect(result.status).toBe(statuses[found] ?? "candidate_failed");
    const isVerified = code === "failure_fixed";
    expect(result).toMatchObject({
      fix_verified: isVerified,
      fixed_code: isVerified ? input.candidate_code : null,
      evidence_level: isVerified ? "S2" : result.verdict === "inconclusive" ? null : "S1",
    });
    if (before) expect(result.test_results[0].before.error_type).toBe(before);
  });
});
