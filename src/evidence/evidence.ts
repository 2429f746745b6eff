import { installEvidence } from "../environment/install/record.ts";
import type { Baseline } from "../referee/baseline.ts";
import { type Inventory, inventoryOf } from "../referee/judge/inventory.ts";
import type { KeptRun } from "../referee/ruling.ts";
import type { Execution } from "../sandbox/sandbox.ts";
import type { Candidate } from "../search/candidate.ts";
import { unique } from "../support/collections.ts";
import { shorten } from "../support/text.ts";
import type { Trial } from "./claims/reports.ts";
import { policyEvidence } from "./duties.ts";
import { levelOf, standingClaims } from "./level-of-run.ts";
import { modelTestOf, reproductionsOf } from "./model-test.ts";
import { rankingEvidence } from "./ranking.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";
import { isByExitCode, summarize } from "./result.ts";
import { notProvedOfSnippet } from "./snippet.ts";
import { reportable } from "./tally.ts";

export const notProved: readonly string[] = [
  "That the patch is right for inputs which no test covers.",
  "That no result was forged: the patch's code shares a process with the test runner. Canaries and probes make forgery hard, not impossible.",
  "That the patch is safe to run outside the sandbox. Read it.",
];

/** `evidence.json`: what was run, and what each test did before and after. It is for people, and names sealed tests. */
export function evidenceOf(record: RunRecord): object {
  const { referee, candidates } = record;
  const focus = candidateInFocus(record);
  return {
    schema_version: "patchwarden-evidence/v1",
    run_id: record.id,
    verdict: record.verdict,
    reasons: record.reasons,
    evidence_level: levelOf(record),
    evidence_grade: referee ? (isByExitCode(record) ? "exit_code" : "per_test") : null,
    isolation: record.isolation ?? null,
    dependencies: installEvidence(record.installations),
    not_proved: [...(record.snippet ? notProvedOfSnippet : notProved), ...(referee?.suite.unchecked ?? [])],
    policy_evidence: policyEvidence(record),
    demo: claimEvidence(standingClaims(record).demo),
    metric: claimEvidence(standingClaims(record).metric),
    set_aside: referee?.setAside ?? [],
    model_test: modelTestOf(record),
    base: referee ? baseEvidence(referee.baseline) : null,
    sealed: referee?.sealedBaseline
      ? {
          candidates_tried: candidates.filter(({ ruling }) => ruling.runs.sealed).length,
          base: baseEvidence(referee.sealedBaseline),
        }
      : null,
    test_results: record.snippet?.results,
    ranking: record.ranking ? rankingEvidence(record.ranking) : null,
    candidates: candidates.map((candidate) => candidateEvidence(candidate, record, candidate === focus)),
  };
}

function claimEvidence(trial: Trial<object> | undefined): object | null {
  if (!trial) return null;
  return { ...trial.report, run: trial.execution ? commandOf(trial.execution, trial.execution.log) : null };
}

function baseEvidence({ run, flaky, reusedFrom }: Baseline): object {
  return {
    reused_from: reusedFrom,
    commands: commandsOf(run, true),
    canaries_failed_as_they_must: run.canaries,
    flaky: [...flaky],
    tests: reportable(run.results).map(({ id, outcome, message, durationMs }) => ({
      id,
      outcome,
      message: message || undefined,
      duration_ms: durationMs,
    })),
  };
}

function candidateEvidence(candidate: Candidate, record: RunRecord, inFocus: boolean): object {
  const { referee } = record;
  const { ruling, cause, execution, requestId, isAbridged } = candidate;
  const runs = Object.entries(ruling.runs).flatMap(([name, run]) => {
    const before = (name === "sealed" ? referee?.sealedBaseline : referee?.baseline)?.inventory;
    if (!run || !before) return [];
    const commands = commandsOf(run, inFocus || !isAbridged);
    const isPart = name === "partial" || isAbridged === true;
    const tests = beforeAndAfter(before, run, { all: inFocus, isPart });
    return [[name, { commands, canaries_failed_as_they_must: run.canaries, tests }]];
  });
  return {
    ...summarize(candidate),
    request_id: requestId ?? null,
    cause: cause ?? null,
    proposer_run: execution ? { ...commandOf(execution, execution.log), network: "the host's" } : null,
    reproductions: reproductionsOf(candidate, record),
    runs: Object.fromEntries(runs),
    probes: ruling.probes,
    dependencies: installEvidence(ruling.dependencies),
  };
}

/** A candidate that lost lists only the tests that did not simply go on passing. */
function beforeAndAfter(before: Inventory, run: KeptRun, { all, isPart }: { all: boolean; isPart: boolean }): object[] {
  const after = inventoryOf(run);
  return unique([...(isPart ? [] : before.keys()), ...after.keys()]).flatMap((id) => {
    const [was, now] = [before.get(id), after.get(id)];
    const isDull = was?.outcome === "passed" && (now?.outcome === "passed" || (!now && run.cutShortBy));
    const isShown = !isDull || (all && was.kind === "test");
    return isShown
      ? [{ id, before: was?.outcome ?? "absent", after: now?.outcome ?? "absent", message: now?.message || undefined }]
      : [];
  });
}

/** A suite of many files has as many logs, and those of the files that passed say little. */
function commandsOf({ executions }: KeptRun, withLogs: boolean): object[] {
  const logOf = ({ log, exitCode }: Execution): string =>
    withLogs && (exitCode !== 0 || executions.length < 10) ? log : shorten(log, 200);
  return executions.map((execution) => commandOf(execution, logOf(execution)));
}

function commandOf({ command, exitCode, ending, durationMs, isForked }: Execution, log: string): object {
  return { command, forked: isForked, exit_code: exitCode, ending, duration_ms: durationMs, log };
}
