import type { z } from "zod";
import type { check } from "./operations/check.ts";
import type { repair } from "./operations/repair.ts";
import type { snippet } from "./operations/snippet.ts";
import type { verify } from "./operations/verify.ts";

export type { Level } from "./evidence/level.ts";
export type { RunResult } from "./evidence/result.ts";
export { type CheckResult, check } from "./operations/check.ts";
export { type DoctorResult, doctor } from "./operations/doctor.ts";
export { init } from "./operations/init.ts";
export { inspect } from "./operations/inspect.ts";
export type { InspectResult } from "./operations/inspection/result.ts";
export type { Context } from "./operations/operation.ts";
export {
  type Receipt,
  type ReceiptValidity,
  showReceipt,
  verifyReceipt,
} from "./operations/receipt.ts";
export { repair } from "./operations/repair.ts";
export { type ReplayResult, replayReceipt } from "./operations/replay.ts";
export { type RuntimeSettings, type SnippetResult, SnippetRuntime, snippet, snippetOn } from "./operations/snippet.ts";
export { verify } from "./operations/verify.ts";
export type { Policy } from "./policy/policy.ts";
export type { CandidateStatus, Reason, ReasonCode, Verdict } from "./referee/reasons.ts";
export type { RunEvent } from "./search/events.ts";
export { SetupError } from "./support/errors.ts";
export type { RemoteRestriction } from "./target/remote/access.ts";
export { checkAllowList, isAllowed } from "./target/remote/allow-list.ts";

export type CheckOptions = z.input<typeof check.input>;
export type RepairOptions = z.input<typeof repair.input>;
export type SnippetOptions = z.input<typeof snippet.input>;
export type VerifyOptions = z.input<typeof verify.input>;
