import { Bundle } from "../evidence/bundle.ts";
import { policyEvidence } from "../evidence/duties.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { RunResult } from "../evidence/result.ts";
import type { FileChange } from "../patch/change.ts";
import { withLockfiles } from "../referee/dependencies/lockfiles.ts";
import { type Reason, verdictOf } from "../referee/reasons.ts";
import { select } from "../search/candidate.ts";
import { messageOf } from "../support/errors.ts";
import { Scratch } from "../support/scratch.ts";
import { listSome } from "../support/text.ts";
import { applyToFolder } from "../target/apply.ts";
import type { Target } from "../target/target.ts";
import { type Opened, openTarget, recordedName } from "./open-target.ts";
import type { Context } from "./operation.ts";
import type { RunOptions } from "./options.ts";
import { Session } from "./session.ts";
import { reasonFor } from "./stopped.ts";

/** The part that differs between operations. It answers with the reasons for the verdict. */
type Journey = (session: Session, target: Target) => Promise<readonly Reason[]>;

/** Pins the target, lets the operation do its work, then selects, records and cleans up, however that work ended. */
export async function takeRoad(
  operation: RunRecord["operation"],
  options: RunOptions & { apply?: boolean },
  context: Context,
  journey: Journey,
): Promise<RunResult> {
  const startedAt = new Date();
  const scratch = new Scratch();
  let opened: Opened | undefined;
  try {
    opened = await openTarget(options, context, scratch);
    const { target, failure } = opened;
    const bundle = new Bundle(
      options.out,
      target?.repository.top ?? (options.out && recordedName(options.repo)),
      context.runsFolder,
    );
    const session = new Session(options, context, scratch, bundle);
    session.notes.push(...opened.notes);
    const found = await (target ? journey(session, target) : Promise.reject(failure))
      .then(async (reasons) => {
        const fix = verdictOf(reasons) === "verified" ? (session.winner ?? select(session.candidates)) : undefined;
        if (fix || operation === "check") await session.tryClaims(fix);
        // Whoever cancels must not find a patch applied, however late they did so.
        context.signal?.throwIfAborted();
        return reasons;
      })
      .catch((error: unknown) => [reasonFor(error, session.deadline, context)]);
    const noProcessLeft = await session.close();

    const after = target?.recheck();
    const moved = after?.changed.length ? [targetChanged(after.changed)] : [];
    if (moved.length === 0) session.keepBase();
    const selected =
      moved.length === 0 && verdictOf(found) === "verified"
        ? (session.winner ?? select(session.candidates))
        : undefined;
    const refusal =
      selected && target && options.apply
        ? apply(withLockfiles(selected, session.findings.referee), target)
        : undefined;
    const reasons = [
      ...moved,
      ...(refusal ?? []),
      ...found.filter(({ code }) => moved.length === 0 || code !== "failure_fixed"),
    ];
    const among = session.candidates.filter(
      ({ ruling, trimmedFrom }) => ruling.verdict === "verified" && trimmedFrom === undefined,
    ).length;
    if (selected)
      session.emit({
        type: "accepted",
        candidate: selected,
        among,
        wasRanked: session.search.ranking !== undefined,
        duties: policyEvidence({ ...session.findings, selected }),
      });
    if (reasons[0] && (verdictOf(reasons) === "inconclusive" || session.candidates.length === 0))
      session.emit({ type: "stopped", reason: reasons[0] });

    return await bundle.write({
      ...session.findings,
      ...{ id: bundle.id, operation, startedAt, target, digestAfter: after?.digest, reasons, selected },
      verdict: verdictOf(reasons),
      selection: moved.length > 0 ? "TARGET_CHANGED" : selected ? "REVIEW_RECOMMENDATION" : "NO_SELECTION",
      applied: refusal?.length === 0,
      cleanupVerified: scratch.remove() && noProcessLeft,
    });
  } finally {
    opened?.release?.();
    scratch.remove();
  }
}

function targetChanged(paths: readonly string[]): Reason {
  return {
    code: "target_changed",
    file: paths[0],
    message: `${listSome(paths)} changed during the run, so nothing is selected. Run again once the tree is at rest.`,
  };
}

/** Why the winner could not be written into the tree, if it could not. */
function apply(changes: readonly FileChange[], { folder }: Target): Reason[] {
  const refuse = (why: string): Reason[] => [
    {
      code: "apply_failed",
      message: `The fix is verified, but nothing was written: ${why}. Apply repair.patch by hand.`,
    },
  ];
  try {
    const moved = applyToFolder(folder, changes);
    return moved.length > 0 ? refuse(`${listSome(moved)} in the working tree is not as it is in the base`) : [];
  } catch (error) {
    return refuse(messageOf(error));
  }
}
