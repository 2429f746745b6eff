import { z } from "zod";
import { runResultSchema } from "../evidence/result.ts";
import { applyPatch } from "../patch/apply.ts";
import { sizeOf } from "../patch/hunks.ts";
import { checkPaths } from "../patch/paths.ts";
import { pathMatcher } from "../policy/patterns.ts";
import { failedProposal, type Proposal, proposalFrom } from "../proposers/proposer.ts";
import type { Reason } from "../referee/reasons.ts";
import { overByteLimit } from "../search/admission.ts";
import type { ReproductionTest } from "../search/reproduction.ts";
import { listSome } from "../support/text.ts";
import { secretsChangedSince } from "../target/history.ts";
import { defineOperation, type Operation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { type Pinned, withModelTest } from "./pin.ts";
import { takeRoad } from "./road.ts";
import type { Session } from "./session.ts";

const verifyOptions = runOptions.extend({
  /** A diff's text or bytes. Without it, the working tree is the patch. */
  patch: z.union([z.string(), z.custom<Uint8Array>((value) => value instanceof Uint8Array)]).optional(),
});

/** Does this patch really fix this failure? */
export const verify = verifyBy(undefined);

/** A replay needs the test that a model wrote for the recorded run, which the project does not have. */
export function verifyBy(
  modelTest: ReproductionTest | undefined,
): Operation<typeof verifyOptions, typeof runResultSchema> {
  return defineOperation(verifyOptions, runResultSchema, (options, context) =>
    takeRoad("verify", options, context, async (session, target) => {
      const { patch } = options;
      const pinned = session.pin(target, { treeIsPatch: patch === undefined });
      const proposal =
        patch === undefined
          ? workingTreeOf(pinned, session, pinned.baseCommit ? secretsChangedSince(target, pinned.baseCommit) : [])
          : proposalFrom(() => applyPatch(Buffer.from(patch), pinned.base, { prefix: target.repository.prefix }));
      const { bytes } = sizeOf(proposal.changes);
      if (bytes > options.maxCandidateBytes) return [overByteLimit(bytes, options.maxCandidateBytes)];
      return await hear(session, modelTest ? withModelTest(pinned, modelTest) : pinned, proposal);
    }),
  );
}

export async function hear(session: Session, pinned: Pinned, proposal: Proposal): Promise<readonly Reason[]> {
  const expected = proposal.faults ? undefined : proposal.changes;
  const { referee } = await session.reproduce(pinned, { expected, mayReuse: true });
  const court = session.openCourt(referee, { mayEditTests: true, racing: false, workers: 1 });
  return (await court.decide(court.receive(proposal, 0, 1))).ruling.reasons;
}

/** A change to a secret file can be neither tested nor shown, but the policy may still forbid it. */
export function workingTreeOf({ base, sinceBase, policy }: Pinned, session: Session, secrets: string[]): Proposal {
  const [file] = secrets.filter(pathMatcher(policy.protected_paths));
  if (file) return failedProposal({ code: "protected_file", file, message: `${file} is protected by the policy.` });
  if (secrets.length > 0) session.notes.push(`Changes to secret files are not judged: ${listSome(secrets)}.`);
  return proposalFrom(() => {
    checkPaths(sinceBase, base);
    return sinceBase;
  });
}
