import { shorten } from "../../support/text.ts";
import type { TestName } from "../protocol.ts";
import type { TestResult } from "../runner.ts";

const lead = "it does not build: ";

/** The result of a group whose build failed. The first line of `diagnostics` should be the compiler's first error. */
export function buildFailure(group: TestName, diagnostics: string): TestResult {
  return { ...group, outcome: "failed", message: lead + shorten(diagnostics.trim(), 4000), durationMs: 0 };
}

export function isBuildFailure({ kind, message }: TestResult): boolean {
  return kind === "group" && message.startsWith(lead);
}
