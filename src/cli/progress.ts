import type { RunEvent } from "../search/events.ts";
import { count, oneLine, shorten } from "../support/text.ts";
import { paletteFor, showStatus, tell } from "./output.ts";

const steps = {
  screen: "screening",
  public_tests: "running the tests",
  sealed_tests: "running the sealed tests",
  probes: "probing the fix",
} as const;

const purposes = {
  reproduce: "for a test that shows the issue",
  tell_apart: "for tests that tell the verified fixes apart",
  choose: "to choose among the best fixes",
} as const;

/** The line that says where the project's source is about to go, for an event that calls for one. */
export function disclosureOf(event: RunEvent): string | undefined {
  if (event.type !== "proposer_chosen" || !event.destination) return undefined;
  const { provider, model, destination, chosenBy } = event;
  const why = chosenBy ? `, since ${chosenBy} is set (--provider search sends nothing)` : "";
  return `Using ${provider}${model ? ` (${model})` : ""}${why}: source goes to ${destination}`;
}

/** Progress on stderr. A terminal also gets a status line that is rewritten in place; a pipe gets the lasting lines alone. */
export class Progress {
  readonly #palette = paletteFor(process.stderr);
  readonly #doing = new Map<number | "run", string>();
  readonly #startedAt = performance.now();
  readonly #clock = setInterval(() => this.#redraw(), 250).unref();
  #isSearching = false;

  readonly show = (event: RunEvent): void => {
    const line = this.#follow(event);
    this.#redraw(line);
  };

  end(): void {
    clearInterval(this.#clock);
    this.#doing.clear();
    this.#redraw();
  }

  /** Updates what is going on, and gives the event's lasting line, if it has one. */
  #follow(event: RunEvent): string | undefined {
    switch (event.type) {
      case "fetching":
        this.#doing.set("run", "downloading");
        return `Fetching ${event.url}`;
      case "installing":
        this.#doing.set("run", "installing");
        return `Installing: ${event.what}`;
      case "reproducing":
        this.#doing.set("run", "running the base's tests");
        return `Running ${event.runner} on the base, ${event.sandbox === "none" ? "with no sandbox" : `in ${event.sandbox}`}`;
      case "reproduced":
        this.#doing.clear();
        return `Base: ${event.failing} failing, ${event.passing} passing${event.setAside > 0 ? `, ${event.setAside} set aside` : ""}`;
      case "proposer_chosen":
        return disclosureOf(event);
      case "round_started":
        this.#isSearching = true;
        this.#doing.set("run", `round ${event.attempt}`);
        return `Round ${event.attempt}: asking ${event.provider} for ${count(event.samples, "candidate")}`;
      case "consulting":
        this.#doing.set("run", "consulting the model");
        return `Asking the model ${purposes[event.purpose]}`;
      case "test_frozen":
        return `Judging by the model-written test ${event.path}`;
      case "step_started":
        this.#doing.set(event.index, `${this.#isSearching ? `#${event.index} ` : ""}${steps[event.step]}`);
        return undefined;
      case "judged": {
        const { index, ruling } = event.candidate;
        this.#doing.delete(index);
        return this.#isSearching ? `Candidate ${index}: ${ruling.verdict} (${ruling.reasons[0]?.code})` : undefined;
      }
      default:
        return undefined;
    }
  }

  #redraw(lasting?: string): void {
    if (lasting !== undefined) {
      showStatus("");
      tell(this.#palette.dim(oneLine(lasting)));
    }
    const seconds = ((performance.now() - this.#startedAt) / 1000).toFixed(0);
    const status = this.#doing.size > 0 ? `${seconds} s  ${[...this.#doing.values()].join(", ")}` : "";
    showStatus(shorten(status, (process.stderr.columns || 80) - 1));
  }
}
