import { CommanderError } from "commander";
import { runStep } from "../../github/action/run.ts";
import { SetupError } from "../../support/errors.ts";
import { type Action, attended } from "../action.ts";
import { actionOptionsCommand } from "../github-flags.ts";
import { exitCodeOf, passes } from "../summary.ts";

export const githubAction: Action = async (_, { allowUnproven }) => {
  const ending = await attended(true, ({ signal }) => runStep(readFlags, signal));
  if (typeof ending === "string") return ending === "answered" ? 0 : 2;
  return exitCodeOf(ending, passes(ending, allowUnproven));
};

function readFlags(words: string[], isBackEnd: boolean): Record<string, unknown> {
  try {
    return actionOptionsCommand(isBackEnd).helpOption(false).parse(words, { from: "user" }).opts();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new SetupError("usage_error", `The options input has an ${error.message}. It takes the flags of verify.`);
  }
}
