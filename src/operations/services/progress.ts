import type { RunEvent } from "../../search/events.ts";
import { count } from "../../support/text.ts";

/**
 * An event as an agent may hear of it. It quotes nothing from the project, and leaves out the steps after the
 * public tests, which would show how far a candidate got with the sealed ones.
 */
export function progressOf(event: RunEvent): string | undefined {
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
    case "step_started":
      return event.step === "public_tests" ? `Candidate ${event.index}: running the tests` : undefined;
    case "judged":
      return `Candidate ${event.candidate.index}: ${event.candidate.ruling.verdict}`;
    default:
      return undefined;
  }
}
