import type { Reason } from "../referee/reasons.ts";
import { shorten } from "../support/text.ts";
import { failedProposal, type Proposal } from "./proposer.ts";

const objections = {
  test_is_wrong: { code: "test_disputed", claim: "says that a test is wrong" },
  cannot_fix: { code: "cannot_fix", claim: "says that it cannot fix this" },
} as const;

export type ObjectionKind = keyof typeof objections;

export function isObjection(word: string): word is ObjectionKind {
  return Object.hasOwn(objections, word);
}

/** The honest way out. A proposer that has none is more likely to cheat. */
export function objectionTo(kind: ObjectionKind, why: string): Proposal {
  const { code, claim } = objections[kind];
  const objection: Reason = {
    code,
    message: `The proposer ${claim}: ${shorten(why.trim(), 2000) || "it gives no reason."}`,
  };
  return { ...failedProposal({ code: "no_patch", message: `No patch. ${objection.message}` }), objection };
}
