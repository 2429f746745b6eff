import type { Verdict } from "../../referee/reasons.ts";
import type { RunEvent } from "../../search/events.ts";
import { count } from "../../support/text.ts";

export interface Progress {
  readonly message: string;
  readonly candidate?: { readonly index: number; readonly state: "running" | Verdict; readonly reason?: string };
}

/**
 * An event as an agent may hear of it. It quotes nothing from the project, and leaves out the steps after the
 * public tests, which would show how far a candidate got with the sealed ones.
 */
export function progressOf(event: RunEvent): Progress | undefined {
  if (event.type === "step_started" && event.step === "public_tests")
    return {
      message: `Candidate ${event.index}: running the tests`,
      candidate: { index: event.index, state: "running" },
    };
  if (event.type === "judged") {
    const { index, ruling } = event.candidate;
    const candidate = { index, state: ruling.verdict, reason: ruling.reasons[0]?.code };
    return { message: `Candidate ${index}: ${ruling.verdict}`, candidate };
  }
  const message = lineFor(event);
  return message === undefined ? undefined : { message };
}

function lineFor(event: RunEvent): string | undefined {
  switch (event.type) {
    case "fetching":
      return "Fetching the repository";
    case "installing":
      return "Installing dependencies";
    case "reproducing":
      return `Running ${event.runner} on the base`;
    case "reproduced":
      return `Base: ${event.failing} failing, ${event.passing} passing`;
    case "proposer_chosen":
      return event.destination ? `Using ${event.provider}, which is sent the project's source` : undefined;
    case "round_started":
      return `Round ${event.attempt}: asking ${event.provider} for ${count(event.samples, "candidate")}`;
    default:
      return undefined;
  }
}
