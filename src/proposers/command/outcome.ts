import { checkPaths } from "../../patch/paths.ts";
import { codeOfInterruption } from "../../referee/judge/observations.ts";
import type { Reason } from "../../referee/reasons.ts";
import { describeInterruption } from "../../runners/interruptions.ts";
import type { Execution } from "../../sandbox/sandbox.ts";
import { lastLines, listSome } from "../../support/text.ts";
import type { Harvest } from "../../target/harvest.ts";
import { failedProposal, type Proposal, type ProposerContext, proposalFrom } from "../proposer.ts";

/** Agents exit 0 on failure and 1 on success often enough that only the changes count. */
export function proposalOf(execution: Execution, harvest: Harvest, context: ProposerContext): Proposal {
  const { referee, workshop, maxCandidateBytes } = context;
  const { ending, durationMs, stragglers, leaked } = execution;
  if (ending !== "exited" && ending !== "stopped") {
    const how = describeInterruption(ending, durationMs, workshop.limits).replace("--timeout", "--proposer-timeout");
    return failedProposal({ code: codeOfInterruption(ending), message: `The command ${how}.` });
  }
  if (leaked)
    return failedProposal({ code: "process_leak", message: "A process of the command outlived its sandbox." });
  if ("oversized" in harvest) {
    const message = `With ${harvest.oversized}, the change is over ${maxCandidateBytes} bytes (--max-candidate-bytes).`;
    return failedProposal({ code: "candidate_byte_limit", file: harvest.oversized, message });
  }
  const lingering: Reason = {
    code: "background_process",
    message: `The command left ${listSome(stragglers)} running, so its work may be unfinished.`,
  };
  const { changes } = harvest;
  const proposal =
    changes.length === 0
      ? failedProposal(whyNoPatch(execution, context))
      : proposalFrom(() => {
          checkPaths(changes, referee.brief.base);
          return changes;
        });
  return stragglers.length === 0 ? proposal : { ...proposal, faults: [...(proposal.faults ?? []), lingering] };
}

function whyNoPatch({ exitCode, log }: Execution, { referee }: ProposerContext): Reason {
  const { base, artifact } = referee.brief;
  const output = log.trim() === "" ? "It printed nothing." : `Its output ends:\n${lastLines(log)}`;
  const say = (what: string): string => `No patch: the command ${what}. ${output}`;
  if (exitCode !== 0) return { code: "provider_error", message: say(`failed with exit code ${exitCode}`) };
  return artifact && !base.read(artifact)
    ? { code: "artifact_missing", file: artifact, message: say(`did not write ${artifact}`) }
    : { code: "no_patch", message: say("changed nothing") };
}
