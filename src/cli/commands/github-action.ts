import { CommanderError } from "commander";
import { checkPullRequest } from "../../github/action/pull-request.ts";
import { Step } from "../../github/action/step.ts";
import { answerDispatch } from "../../github/backend/answer.ts";
import type { Context } from "../../operations/operation.ts";
import { progressOf } from "../../operations/services/progress.ts";
import { splitCommandLine } from "../../proposers/command/command-line.ts";
import { SetupError } from "../../support/errors.ts";
import { type Action, attended } from "../action.ts";
import { actionOptionsCommand } from "../github-flags.ts";
import { exitCodeOf, passes } from "../summary.ts";

/** The entry point of action.yml. The workflow's event says what there is to do. */
export const githubAction: Action = async (_, { allowUnproven }) => {
  const step = new Step();
  const onEvent: Context["onEvent"] = (event) => {
    const progress = progressOf(event);
    if (progress) step.log(progress.message);
  };
  try {
    const event = step.variables.GITHUB_EVENT_NAME;
    if (event !== "pull_request" && event !== "workflow_dispatch") throw wrongEvent(event);
    const flags = flagsOfInput(event === "workflow_dispatch");
    return await attended(true, async ({ signal }) => {
      if (event === "workflow_dispatch") return await answerDispatch(step, flags, signal).then(() => 0);
      const result = await checkPullRequest(step, flags, { signal, onEvent });
      return exitCodeOf(result, passes(result, allowUnproven));
    });
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    step.annotate({ level: "error", title: `patchwarden: ${error.code}`, message: error.message });
    step.output({ verdict: "inconclusive" });
    return 2;
  }
};

function wrongEvent(event: string): SetupError {
  const why = "Events such as pull_request_target would put a fork's code beside the repository's secrets.";
  return new SetupError("not_allowed", `Run the action on pull_request, not ${event}. ${why}`);
}

function flagsOfInput(isBackEnd: boolean): Record<string, unknown> {
  const text = process.env.PATCHWARDEN_INPUT_OPTIONS?.trim();
  const words = text ? splitCommandLine(text, "The options input") : [];
  try {
    return actionOptionsCommand(isBackEnd).helpOption(false).parse(words, { from: "user" }).opts();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new SetupError("usage_error", `The options input has an ${error.message}. It takes the flags of verify.`);
  }
}
