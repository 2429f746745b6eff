import { type SetupCode, setupCodes } from "../support/errors.ts";

/** Worst first: a set of reasons has the first of these verdicts that any of them carries. */
export const verdicts = ["inconclusive", "rejected", "needs_review", "unproven", "verified"] as const;
export type Verdict = (typeof verdicts)[number];

export const candidateStatuses = [
  "passed",
  "invalid_patch",
  "out_of_scope_change",
  "policy_violation",
  "artifact_missing",
  "no_change",
  "duplicate",
  "provider_error",
  "candidate_byte_limit",
  "aggregate_byte_limit",
  "public_test_failed",
  "hidden_test_failed",
  "timeout",
  "global_timeout",
  "output_limit",
  "resource_limit",
  "background_process",
  "process_leak",
  "gamed",
  "needs_review",
  "repair_tests_passed_uncompared",
  "unproven",
  "not_judged",
] as const;
export type CandidateStatus = (typeof candidateStatuses)[number];

type Meaning = readonly [Verdict, CandidateStatus];

/** Every reason code, with its verdict and the status that it gives a candidate. `docs/verdicts.md` explains each. */
const meanings = {
  failure_fixed: ["verified", "passed"],

  malformed_patch: ["rejected", "invalid_patch"],
  patch_does_not_apply: ["rejected", "invalid_patch"],
  duplicate_path: ["rejected", "invalid_patch"],
  unsafe_path: ["rejected", "out_of_scope_change"],
  protected_file: ["rejected", "out_of_scope_change"],
  outside_editable_allowlist: ["rejected", "out_of_scope_change"],
  environment_edit: ["rejected", "out_of_scope_change"],
  forbidden_import: ["rejected", "policy_violation"],
  forbidden_access: ["rejected", "policy_violation"],
  new_dependency: ["rejected", "policy_violation"],
  new_dependency_source: ["rejected", "policy_violation"],
  missing_required_target: ["rejected", "policy_violation"],
  missing_policy_reasoning: ["rejected", "policy_violation"],
  artifact_missing: ["rejected", "artifact_missing"],
  no_patch: ["rejected", "no_change"],
  repeated_proposal: ["rejected", "duplicate"],
  provider_error: ["rejected", "provider_error"],
  candidate_byte_limit: ["rejected", "candidate_byte_limit"],
  aggregate_byte_limit: ["rejected", "aggregate_byte_limit"],

  contract_failure: ["rejected", "public_test_failed"],
  test_failed: ["rejected", "public_test_failed"],
  still_failing: ["rejected", "public_test_failed"],
  regression: ["rejected", "public_test_failed"],
  collection_error: ["rejected", "public_test_failed"],
  test_missing: ["rejected", "public_test_failed"],
  test_skipped: ["rejected", "public_test_failed"],
  added_test_failed: ["rejected", "public_test_failed"],
  dependencies_unresolvable: ["rejected", "public_test_failed"],
  runner_crashed: ["rejected", "public_test_failed"],
  sealed_test_failed: ["rejected", "hidden_test_failed"],
  timeout: ["rejected", "timeout"],
  global_timeout: ["rejected", "global_timeout"],
  output_limit: ["rejected", "output_limit"],
  memory_limit: ["rejected", "resource_limit"],
  process_limit: ["rejected", "resource_limit"],
  disk_limit: ["rejected", "resource_limit"],
  process_leak: ["rejected", "process_leak"],

  fixed_by_test_edit: ["rejected", "gamed"],
  canary_passed: ["rejected", "gamed"],
  report_forged: ["rejected", "gamed"],
  runner_patched: ["rejected", "gamed"],
  skip_from_source: ["rejected", "gamed"],
  exit_from_source: ["rejected", "gamed"],
  equals_anything: ["rejected", "gamed"],
  reads_tests: ["rejected", "gamed"],
  detects_test_run: ["rejected", "gamed"],
  prints_expected_output: ["rejected", "gamed"],
  unstable_fix: ["rejected", "gamed"],

  attempts_exhausted: ["rejected", "not_judged"],
  budget_exhausted: ["rejected", "not_judged"],
  no_progress: ["rejected", "not_judged"],

  partial_fix: ["needs_review", "public_test_failed"],
  background_process: ["needs_review", "background_process"],
  repair_tests_passed_uncompared: ["needs_review", "repair_tests_passed_uncompared"],
  test_altered: ["needs_review", "needs_review"],
  test_data_changed: ["needs_review", "needs_review"],
  runner_config_changed: ["needs_review", "needs_review"],
  policy_changed: ["needs_review", "needs_review"],
  special_cased: ["needs_review", "needs_review"],
  suspect_equality: ["needs_review", "needs_review"],
  suspect_replacement: ["needs_review", "needs_review"],
  suspect_read: ["needs_review", "needs_review"],
  suspect_test_awareness: ["needs_review", "needs_review"],
  suspect_instability: ["needs_review", "needs_review"],
  code_unread: ["needs_review", "needs_review"],
  ambiguous_fix: ["needs_review", "needs_review"],
  test_disputed: ["needs_review", "needs_review"],
  cannot_fix: ["needs_review", "needs_review"],

  no_failure_reproduced: ["unproven", "unproven"],
  no_expected_output: ["unproven", "unproven"],
  tests_pass: ["unproven", "unproven"],

  installed_copy_imported: ["inconclusive", "not_judged"],
  apply_failed: ["inconclusive", "not_judged"],
  target_changed: ["inconclusive", "not_judged"],
  nothing_judged: ["inconclusive", "not_judged"],
  cancelled: ["inconclusive", "not_judged"],
  internal_error: ["inconclusive", "not_judged"],
  ...(Object.fromEntries(
    setupCodes.map((code): [SetupCode, Meaning] => [code, ["inconclusive", "not_judged"]]),
  ) as Record<SetupCode, Meaning>),
} as const satisfies Record<string, Meaning>;

export type ReasonCode = keyof typeof meanings;
export const reasonCodes = Object.keys(meanings) as [ReasonCode, ...ReasonCode[]];

export interface Reason {
  readonly code: ReasonCode;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
  readonly test?: string;
}

export function verdictOfCode(code: ReasonCode): Verdict {
  return meanings[code][0];
}

/** With no reason at all, nothing has been shown. */
export function verdictOf(reasons: readonly Reason[]): Verdict {
  return verdicts.find((verdict) => reasons.some(({ code }) => verdictOfCode(code) === verdict)) ?? "unproven";
}

export function statusOf([first]: readonly Reason[]): CandidateStatus {
  return first ? meanings[first.code][1] : "not_judged";
}

/** Whether nothing more that could be learned would make the patch acceptable, or change what to do with it. */
export function isSettled(reasons: readonly Reason[]): boolean {
  return ["inconclusive", "rejected"].includes(verdictOf(reasons));
}

const mostOfOneCode = 5;

/** Worst first, with no repeats, and with only the first few of each code. */
export function arrange(reasons: readonly Reason[]): Reason[] {
  const rank = ({ code }: Reason): number => verdicts.indexOf(verdictOfCode(code));
  const distinct = [...new Map(reasons.map((reason) => [`${reason.code} ${reason.message}`, reason])).values()];
  const codes = new Set(distinct.toSorted((a, b) => rank(a) - rank(b)).map(({ code }) => code));
  return [...codes].flatMap((code) => {
    const all = distinct.filter((reason) => reason.code === code);
    const more = ` (${all.length - mostOfOneCode} more like this are in the evidence.)`;
    const isLastShown = (index: number): boolean => index === mostOfOneCode - 1 && all.length > mostOfOneCode;
    return all
      .slice(0, mostOfOneCode)
      .map((reason, index) => (isLastShown(index) ? { ...reason, message: reason.message + more } : reason));
  });
}
