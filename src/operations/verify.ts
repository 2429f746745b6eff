import { z } from "zod";
import { runResultSchema } from "../evidence/result.ts";
import { applyPatch } from "../patch/apply.ts";
import { checkPaths } from "../patch/paths.ts";
import { proposalFrom } from "../proposers/proposer.ts";
import { defineOperation } from "./operation.ts";
import { runOptions } from "./options.ts";
import { takeRoad } from "./road.ts";

const verifyOptions = runOptions.extend({
  /** A diff's text or bytes. Without it, the working tree is the patch. */
  patch: z.union([z.string(), z.custom<Uint8Array>((value) => value instanceof Uint8Array)]).optional(),
});

/** Does this patch really fix this failure? */
export const verify = defineOperation(verifyOptions, runResultSchema, (options, context) =>
  takeRoad("verify", options, context, async (session, target) => {
    const { patch } = options;
    const pinned = session.pin(target, { treeIsPatch: patch === undefined });
    const { referee } = await session.reproduce(pinned);
    const proposal = proposalFrom(() => {
      if (patch !== undefined) return applyPatch(Buffer.from(patch), pinned.base, { prefix: target.repository.prefix });
      checkPaths(pinned.sinceBase, pinned.base);
      return pinned.sinceBase;
    });
    const court = session.openCourt(referee, { mayEditTests: true, workers: 1 });
    return (await court.decide(court.receive(proposal, 0, 1))).ruling.reasons;
  }),
);
