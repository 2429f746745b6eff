import { policyEvidence } from "../evidence/duties.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { FileChange } from "../patch/change.ts";
import { withLockfiles } from "../referee/dependencies/lockfiles.ts";
import { type Reason, type ReasonCode, verdictOf } from "../referee/reasons.ts";
import type { Candidate } from "../search/candidate.ts";
import { messageOf } from "../support/errors.ts";
import { listSome } from "../support/text.ts";
import { applyToFolder } from "../target/apply.ts";
import type { Target } from "../target/target.ts";
import type { Session } from "./session.ts";

/** What an operation's own work came to. */
export interface Found {
  readonly reasons: readonly Reason[];
  readonly fix?: Candidate;
}

/** A file that goes away under a run can make it fail in any way. */
const voidedByChange: readonly ReasonCode[] = ["failure_fixed", "internal_error"];

type Outcome = Pick<RunRecord, "verdict" | "reasons" | "selection" | "selected" | "applied" | "digestAfter">;

/** Once nothing runs any more: selects the fix unless the target has changed, and writes it there if that was asked. */
export function settle(session: Session, target: Target | undefined, found: Found, applies: boolean): Outcome {
  const after = target?.recheck();
  const changed = after?.changed ?? [];
  const isAtRest = changed.length === 0;
  if (isAtRest) session.keepBase();
  const selected = isAtRest ? found.fix : undefined;
  const refusals =
    selected && target && applies ? apply(withLockfiles(selected, session.findings.referee), target) : undefined;
  const reasons = isAtRest
    ? [...(refusals ?? []), ...found.reasons]
    : [targetChanged(changed), ...found.reasons.filter(({ code }) => !voidedByChange.includes(code))];
  announce(session, selected, reasons);
  return {
    ...{ verdict: verdictOf(reasons), reasons, selected, digestAfter: after?.digest },
    selection: isAtRest ? (selected ? "REVIEW_RECOMMENDATION" : "NO_SELECTION") : "TARGET_CHANGED",
    applied: refusals?.length === 0,
  };
}

function announce(session: Session, selected: Candidate | undefined, reasons: readonly Reason[]): void {
  const { candidates, emit } = session;
  if (selected) {
    const rivals = candidates.filter(
      ({ ruling, trimmedFrom }) => ruling.verdict === "verified" && trimmedFrom === undefined,
    );
    emit({
      type: "accepted",
      candidate: selected,
      among: rivals.length,
      wasRanked: session.search.ranking !== undefined,
      duties: policyEvidence({ ...session.findings, selected }),
    });
  }
  const [reason] = reasons;
  if (reason && (verdictOf(reasons) === "inconclusive" || candidates.length === 0)) emit({ type: "stopped", reason });
}

function targetChanged(paths: readonly string[]): Reason {
  return {
    code: "target_changed",
    file: paths[0],
    message: `${listSome(paths)} changed during the run, so nothing is selected. Run again once the tree is at rest.`,
  };
}

/** Why the winner could not be written into the tree, if it could not. */
function apply(changes: readonly FileChange[], target: Target): Reason[] {
  const refuse = (why: string): Reason[] => [
    {
      code: "apply_failed",
      message: `The fix is verified, but is not applied: ${why}. Apply repair.patch by hand.`,
    },
  ];
  try {
    const moved = applyToFolder(target.folder, changes, () => target.recheck().changed);
    return moved.length > 0 ? refuse(`${listSome(moved)} in the working tree is not as it is in the base`) : [];
  } catch (error) {
    return refuse(messageOf(error));
  }
}
