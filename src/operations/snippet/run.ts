import type { Bundle } from "../../evidence/bundle.ts";
import type { Findings } from "../../evidence/record.ts";
import { caseResultOf, type SnippetFindings, snippetStatusOf } from "../../evidence/snippet.ts";
import { type Reason, verdictOf } from "../../referee/reasons.ts";
import { causeOf } from "../../referee/snippet/cause.ts";
import { failingIn, type Heard, type Reproduced } from "../../referee/snippet/judge.ts";
import { casesAsJson, casesFile } from "../../runners/snippet/cases.ts";
import { limits } from "../../runners/snippet/limits.ts";
import { toolchain } from "../../runners/snippet/places.ts";
import type { Execute, SnippetRuntime } from "../../runners/snippet/runtime.ts";
import type { Isolation } from "../../sandbox/sandbox.ts";
import type { Candidate } from "../../search/candidate.ts";
import type { Emit } from "../../search/events.ts";
import type { Context } from "../operation.ts";
import { applyFix } from "./apply.ts";
import type { PinnedSnippet } from "./pin.ts";
import type { SnippetRequest, SnippetResult } from "./schemas.ts";

/** The candidate that the result speaks of. */
export interface Focus extends Pick<Heard, "after"> {
  readonly candidate: Candidate;
  /** The script or the notebook with it in. */
  readonly text: string;
}

/** One snippet's way down the road. It keeps what each step found, for the record. */
export class SnippetRun {
  readonly request: SnippetRequest;
  readonly bundle: Bundle;
  readonly emit: Emit;
  readonly deadline: AbortSignal;
  /** Fires on cancellation, and at the deadline. */
  readonly signal: AbortSignal;
  readonly execute: Execute;
  readonly notes: string[] = [];
  pinned: PinnedSnippet | undefined;
  isolation: Isolation | undefined;
  base: Reproduced | undefined;
  hasModelCases = false;
  candidates: readonly Candidate[] = [];
  focus: Focus | undefined;
  search: Pick<Findings, "proposer" | "budget"> = {};
  readonly #runtime: SnippetRuntime;
  readonly #wallSeconds: number | null;
  readonly #startedAt = new Date();

  constructor(request: SnippetRequest, context: Context, runtime: SnippetRuntime, bundle: Bundle) {
    const maxWallSeconds =
      request.maxWallSeconds ?? (typeof request.candidate_code === "string" ? limits.wallSeconds : null);
    this.#wallSeconds = maxWallSeconds;
    this.request = request;
    this.bundle = bundle;
    this.#runtime = runtime;
    this.deadline = maxWallSeconds
      ? AbortSignal.timeout(Math.ceil(maxWallSeconds * 1000))
      : new AbortController().signal;
    this.signal = AbortSignal.any([this.deadline, ...(context.signal ? [context.signal] : [])]);
    this.execute = runtime.executor(this.signal);
    this.emit = (event) => {
      bundle.note(event);
      context.onEvent?.(event);
    };
  }

  /** Selects, applies if asked to, and writes the signed evidence. */
  async record(found: readonly Reason[], cleanupVerified: boolean): Promise<SnippetResult> {
    const { request, focus, bundle } = this;
    const winner = verdictOf(found) === "verified" ? focus : undefined;
    const refusal =
      winner && request.applyTo ? applyFix(request.applyTo, request.original_code, winner.text) : undefined;
    const reasons = [...(refusal ?? []), ...found];
    const verdict = verdictOf(reasons);
    if (winner) this.emit({ type: "accepted", candidate: winner.candidate, among: 1, wasRanked: false, duties: null });
    if (reasons[0] && (verdict === "inconclusive" || !focus)) this.emit({ type: "stopped", reason: reasons[0] });
    const isSuggested = !request.candidate_code && ["unproven", "needs_review"].includes(verdict);
    const [fixed, suggested] = [winner?.text ?? null, (isSuggested && focus?.text) || null];
    const snippet = this.#findings(fixed, suggested);
    const { applied, spend, notes, sandbox, out } = await bundle.write({
      ...{
        id: bundle.id,
        operation: "snippet",
        startedAt: this.#startedAt,
        verdict,
        reasons,
        snippet,
        cleanupVerified,
      },
      ...{ ...this.search, candidates: this.candidates, notes: this.notes, isolation: this.isolation },
      selected: winner?.candidate,
      selection: winner ? "REVIEW_RECOMMENDATION" : "NO_SELECTION",
      applied: refusal?.length === 0,
      issueId: undefined,
      replay: { repo: bundle.folder, mustPass: [], allowPath: [] },
      limits: {
        timeout_seconds: this.#runtime.timeoutSeconds,
        max_wall_seconds: this.#wallSeconds,
        max_steps: limits.steps,
        max_output_bytes: limits.textBytes,
        max_memory_bytes: this.#runtime.memoryBytes,
      },
    });
    return {
      ...{ verdict, reasons, schema_version: "patchwarden-snippet/v1" },
      status: snippetStatusOf(reasons, typeof request.candidate_code === "string"),
      fix_verified: verdict === "verified",
      evidence_level: snippet.level,
      cause: snippet.cause,
      fixed_code: fixed,
      suggested_code: suggested,
      diff: focus?.candidate.patch.toString() || null,
      test_results: [...snippet.results],
      ...{ applied, spend, notes, sandbox, out },
    };
  }

  #findings(fixed: string | null, suggested: string | null): SnippetFindings {
    const { base, pinned, focus } = this;
    const [first] = base ? failingIn(base) : [];
    const { original, candidate } = pinned ?? {};
    const texts = {
      [`original${original?.extension}`]: original?.text,
      [`candidate${candidate?.extension}`]: candidate?.text,
      [`${fixed === null ? "suggested" : "fixed"}${original?.extension}`]: fixed ?? suggested,
      [casesFile]: base && casesAsJson(base.cases),
    };
    const ofProposer = (fixed ?? suggested) ? focus?.candidate.cause : undefined;
    const observed = base && first && causeOf(base.code, first.testCase, first.outcome, base.place);
    return {
      toolchain,
      level: fixed !== null ? "S2" : base ? "S1" : null,
      cause: observed ? [observed, ofProposer ?? []].flat().join("\n") : null,
      results: (base?.cases ?? []).flatMap((testCase, at) => {
        const before = base?.before[at];
        return before ? [caseResultOf(testCase, this.hasModelCases, before, focus?.after[at])] : [];
      }),
      files: Object.entries(texts).flatMap(([name, text]) => (text ? [{ name, text }] : [])),
    };
  }
}
