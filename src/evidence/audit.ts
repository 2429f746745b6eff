import { appendFileSync } from "node:fs";
import type { Candidate } from "../search/candidate.ts";
import type { RunEvent } from "../search/events.ts";
import { count } from "../support/text.ts";

type Fields = Readonly<Record<string, unknown>>;

/** Appends each decision and each request to a model as it happens, so that a killed run still leaves its trail. */
export class AuditLog {
  readonly #path: string;
  #provider = "user";

  constructor(path: string) {
    this.#path = path;
    appendFileSync(path, "", { flag: "ax" });
  }

  note(event: RunEvent): void {
    if (event.type === "round_started" || event.type === "proposer_chosen") this.#provider = event.provider;
    const fields = fieldsOf(event);
    if (!fields) return;
    const blank = { attempt: null, request_id: null, reason: null, proposed_paths: [], checks: {} };
    const line = {
      schema_version: "patchwarden-audit/v1",
      event: null,
      timestamp: new Date().toISOString(),
      provider: this.#provider,
      ...blank,
      ...fields,
    };
    appendFileSync(this.#path, `${JSON.stringify(line)}\n`);
  }
}

function fieldsOf(event: RunEvent): Fields | undefined {
  switch (event.type) {
    case "model_request": {
      const { attempt, index, requestId, outcome, usage, cost = null, provider, model, purpose } = event;
      const about = { attempt, index, request_id: requestId, ...(provider && { provider }), model };
      return { event: "model_request", ...about, purpose, outcome, usage, cost_usd: cost };
    }
    case "test_frozen":
      return { event: "test_frozen", path: event.path, sha256: event.sha256 };
    case "judged":
      return event.candidate.ruling.verdict === "verified"
        ? undefined
        : { event: "attempt_rejected", ...aboutCandidate(event.candidate) };
    case "accepted": {
      const { trimmedFrom } = event.candidate;
      const origin = trimmedFrom === undefined ? "" : ` It is trimmed from candidate ${trimmedFrom}.`;
      const how = `${origin ? "That one" : "It"} ${event.wasRanked ? "ranks first" : "is the smallest"}`;
      const among = event.among > 1 ? ` ${how} of ${count(event.among, "verified candidate")}.` : "";
      return {
        event: "accepted",
        ...aboutCandidate(event.candidate),
        acceptance_reason: `${event.candidate.ruling.reasons[0]?.message}${origin}${among}`,
        policy_evidence: event.duties,
      };
    }
    case "search_ended": {
      const { code, message } = event.reason;
      return {
        event: code === "no_progress" ? code : "attempts_exhausted",
        attempt: event.attempt,
        reason: code,
        message,
      };
    }
    case "stopped":
      return { event: "stopped", reason: event.reason.code, message: event.reason.message };
    default:
      return undefined;
  }
}

function aboutCandidate({ attempt, index, requestId, paths, ruling, proposer }: Candidate): Fields {
  const [first] = ruling.reasons;
  return {
    attempt,
    index,
    ...(proposer && { provider: proposer }),
    request_id: requestId ?? null,
    verdict: ruling.verdict,
    reason: first?.code,
    message: first?.message,
    proposed_paths: paths,
    checks: ruling.steps,
  };
}
