import { Bundle } from "../evidence/bundle.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { RunResult } from "../evidence/result.ts";
import { type Reason, verdictOf } from "../referee/reasons.ts";
import { type Candidate, select } from "../search/candidate.ts";
import { Scratch } from "../support/scratch.ts";
import type { Target } from "../target/target.ts";
import { type Opened, openTarget, recordedName } from "./open-target.ts";
import type { Context } from "./operation.ts";
import type { RunOptions } from "./options.ts";
import { Session } from "./session.ts";
import { type Found, settle } from "./settle.ts";
import { reasonFor, signalsHeard } from "./stopped.ts";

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
    const { target, failure, notes } = opened;
    const top = target?.repository.top ?? (options.out && recordedName(options.repo));
    const bundle = new Bundle(options.out, top, context.runsFolder);
    const session = new Session(options, context, scratch, bundle);
    session.notes.push(...notes);

    const travel = async (): Promise<Found> => {
      if (!target) throw failure;
      const reasons = await journey(session, target);
      const fix = fixIn(session, reasons);
      if (fix || operation === "check") await session.tryClaims(fix);
      await session.close();
      // No patch is applied for a caller who has cancelled, or in a run that can have no evidence.
      for (const signal of [context.signal, bundle.failed]) signal?.throwIfAborted();
      return { reasons, fix };
    };
    const found = await travel()
      .finally(signalsHeard)
      .catch((error: unknown) => ({
        reasons: [reasonFor(error, session.deadline, context)],
      }));
    const noProcessLeft = await session.close();
    const outcome = settle(session, target, found, options.apply === true);
    const cleanupVerified = scratch.remove() && noProcessLeft;
    return await bundle.write({
      ...session.findings,
      ...outcome,
      ...{ id: bundle.id, operation, startedAt, target, cleanupVerified },
    });
  } finally {
    opened?.release?.();
    scratch.remove();
  }
}

function fixIn({ winner, candidates }: Session, reasons: readonly Reason[]): Candidate | undefined {
  return verdictOf(reasons) === "verified" ? (winner ?? select(candidates)) : undefined;
}
