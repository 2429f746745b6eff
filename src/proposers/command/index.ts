import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { environmentOf } from "../../environment/environment.ts";
import { checkPaths } from "../../patch/paths.ts";
import { codeOfInterruption } from "../../referee/judge/observations.ts";
import type { Reason } from "../../referee/reasons.ts";
import { describeInterruption } from "../../runners/interruptions.ts";
import type { Execution } from "../../sandbox/sandbox.ts";
import { SetupError } from "../../support/errors.ts";
import { lastLines, listSome } from "../../support/text.ts";
import { type Harvest, harvestChanges } from "../../target/harvest.ts";
import {
  failedProposal,
  type Proposal,
  type ProposerContext,
  type ProposerFactory,
  proposalFrom,
} from "../proposer.ts";
import { resolveCommand, splitCommandLine } from "./command-line.ts";

/** Runs the user's program in a workspace of its own. What it changes there is the candidate. */
export const commandProposer: ProposerFactory = async ({ modelCmd, passEnv, passPath, proposerTimeout }) => {
  if (!modelCmd) throw new SetupError("usage_error", "--provider command needs --model-cmd CMD.");
  const words = splitCommandLine(modelCmd);
  const unset = passEnv.find((name) => process.env[name] === undefined);
  if (unset) throw new SetupError("usage_error", `--pass-env names ${unset}, which is not set. Export it first.`);
  const absent = passPath.find((path) => !existsSync(path));
  if (absent) throw new SetupError("usage_error", `--pass-path names ${absent}, which does not exist. Check the path.`);
  const passed = Object.fromEntries(passEnv.map((name) => [name, process.env[name] ?? ""]));

  return (context) => ({
    name: "command",
    model: null,
    async propose({ index, prompt }) {
      const { referee, workshop, maxCandidateBytes } = context;
      const { base, target, artifact } = referee.brief;
      const toolchains = [workshop.findPython() ?? [], workshop.node()].flat();
      const filled = words.map((word) => word.replaceAll("{index}", String(index)));
      const { command, files } = resolveCommand(
        filled,
        target.folder,
        environmentOf(toolchains).env.PATH?.split(":") ?? [],
      );
      let harvest: Harvest = { changes: [] };
      const execution = await workshop.runAtOnce(base, {
        command,
        toolchains,
        env: { ...passed, TTC_PROMPT: prompt, TTC_CANDIDATE: artifact ?? "", TTC_INDEX: String(index) },
        readable: [...files, ...passPath.map((path) => resolve(path))],
        network: true,
        timeoutMs: proposerTimeout * 1000,
        harvest(workspace) {
          harvest = harvestChanges(workspace, target, base, maxCandidateBytes);
        },
      });
      const log = redact(execution.log, passed);
      return { ...proposalOf({ ...execution, log }, harvest, context), log };
    },
  });
};

/** Agents exit 0 on failure and 1 on success often enough that only the changes count. */
function proposalOf(
  execution: Execution,
  harvest: Harvest,
  { referee, workshop, maxCandidateBytes }: ProposerContext,
): Proposal {
  const { ending, exitCode, durationMs, stragglers, leaked, log } = execution;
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
  const { changes } = harvest;
  const { base, artifact } = referee.brief;
  const output = log.trim() === "" ? "It printed nothing." : `Its output ends:\n${lastLines(log)}`;
  if (changes.length === 0 && exitCode !== 0) {
    return failedProposal({
      code: "provider_error",
      message: `No patch: the command failed with exit code ${exitCode}. ${output}`,
    });
  }
  if (changes.length === 0 && artifact && !base.read(artifact)) {
    return failedProposal({
      code: "artifact_missing",
      file: artifact,
      message: `No patch: the command did not write ${artifact}. ${output}`,
    });
  }
  const lingering: Reason[] =
    stragglers.length === 0
      ? []
      : [
          {
            code: "background_process",
            message: `The command left ${listSome(stragglers)} running, so its work may be unfinished.`,
          },
        ];
  if (changes.length === 0)
    return { changes, faults: [{ code: "no_patch", message: `No patch: the command changed nothing. ${output}` }] };
  const checked = proposalFrom(() => {
    checkPaths(changes, base);
    return changes;
  });
  return { ...checked, faults: [...(checked.faults ?? []), ...lingering] };
}

/** Short values, such as `1` or `true`, are no secrets and would only garble the log. */
function redact(log: string, variables: Readonly<Record<string, string>>): string {
  const secrets = Object.entries(variables).filter(([, value]) => value.length >= 8);
  return secrets.reduce((text, [name, value]) => text.replaceAll(value, `[${name}]`), log);
}
