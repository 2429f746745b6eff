import type { RunResult } from "../../evidence/result.ts";
import { progressOf } from "../../operations/services/progress.ts";
import { splitCommandLine } from "../../proposers/command/command-line.ts";
import type { Emit } from "../../search/events.ts";
import { SetupError } from "../../support/errors.ts";
import { answerDispatch } from "../backend/answer.ts";
import { checkPullRequest } from "./pull-request.ts";
import { Step } from "./step.ts";

/** Reads the words of the `options` input. A back end takes more flags than a check of a pull request. */
type ReadFlags = (words: string[], isBackEnd: boolean) => Record<string, unknown>;

/** The step of action.yml. The workflow's event says what there is to do. */
export async function runStep(readFlags: ReadFlags, signal: AbortSignal): Promise<RunResult | "answered" | "refused"> {
  const step = new Step();
  const { GITHUB_EVENT_NAME: event, PATCHWARDEN_INPUT_OPTIONS: options } = step.variables;
  const onEvent: Emit = (happening) => {
    const progress = progressOf(happening);
    if (progress) step.log(progress.message);
  };
  try {
    if (event !== "pull_request" && event !== "workflow_dispatch") throw wrongEvent(event);
    const flags = readFlags(options ? splitCommandLine(options, "The options input") : [], event !== "pull_request");
    if (event === "pull_request") return await checkPullRequest(step, flags, { signal, onEvent });
    await answerDispatch(step, flags, signal);
    return "answered";
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    step.annotate({ level: "error", title: `patchwarden: ${error.code}`, message: error.message });
    step.output({ verdict: "inconclusive" });
    return "refused";
  }
}

function wrongEvent(event: string): SetupError {
  const why = "Events such as pull_request_target would put a fork's code beside the repository's secrets.";
  return new SetupError("not_allowed", `Run the action on pull_request, not ${event}. ${why}`);
}
