import { release } from "node:os";
import type { Referee } from "../referee/referee.ts";
import { sha256 } from "../support/digest.ts";
import { version } from "../support/version.ts";
import { policyEvidence } from "./duties.ts";
import { claimsOf, levelOf } from "./level-of-run.ts";
import { modelTestOf } from "./model-test.ts";
import type { RunRecord } from "./record.ts";
import { summarize } from "./result.ts";
import { tally } from "./tally.ts";

/** `receipt.json`: who ran what, on which base, within which limits, and what was chosen. */
export function receiptOf(record: RunRecord): object {
  const { target, referee, selected, budget, proposer } = record;
  const { env } = process;
  return {
    schema_version: "patchwarden-receipt/v1",
    run_id: record.id,
    operation: record.operation,
    verdict: record.verdict,
    reasons: record.reasons,
    evidence_level: levelOf(record),
    ...claimsOf(record),
    selection: record.selection,
    selected_index: selected?.index ?? null,
    applied: record.applied,
    policy_evidence: policyEvidence(record),
    candidates: record.candidates.map(summarize),
    baseline: referee ? baselineOf(referee) : null,
    model_test: modelTestOf(record),
    limits: record.limits,
    allow_paths: record.replay.allowPath,
    architecture_id: budget?.architectureId ?? null,
    budget_units: budget?.units ?? null,
    budget_units_used: budget ? record.candidates.filter(({ trimmedFrom }) => trimmedFrom === undefined).length : null,
    spend: budget?.purse.spend ?? null,
    sample_count: budget?.samples ?? record.candidates.length,
    workers: budget?.workers ?? null,
    max_attempts: budget?.attempts ?? null,
    fixture_mode: proposer?.fixtures !== undefined,
    provider: proposer?.name ?? null,
    model: proposer?.model ?? null,
    target_url: target?.origin?.url ?? null,
    target_ref: target?.origin?.ref ?? null,
    target_commit: target?.commit ?? null,
    base_commit: record.baseCommit ?? null,
    target_digest_before: target?.digest ?? null,
    target_digest_after: record.digestAfter ?? null,
    target_unchanged: target ? target.digest === record.digestAfter : null,
    cleanup_verified: record.cleanupVerified,
    policy_digest: record.policyDigest ?? null,
    test_file_hashes: referee ? testFileHashes(referee) : {},
    sealed_digest: referee ? sealedDigest(referee) : null,
    actor: env.GITHUB_ACTOR || env.GITLAB_USER_LOGIN || env.USER || env.LOGNAME || `uid ${process.getuid?.()}`,
    issue_id: record.issueId ?? null,
    ci_run_id:
      env.GITHUB_RUN_ID ??
      env.CI_PIPELINE_ID ??
      env.BUILDKITE_BUILD_ID ??
      env.CIRCLE_WORKFLOW_ID ??
      env.BUILD_ID ??
      null,
    started_at: record.startedAt.toISOString(),
    finished_at: new Date().toISOString(),
    environment: {
      patchwarden: version,
      node: process.version,
      system: `${process.platform} ${release()} ${process.arch}`,
      runner: referee?.suite.name ?? null,
      toolchain: referee?.suite.environment ?? record.snippet?.toolchain ?? null,
      sandbox: record.isolation?.sandbox ?? null,
    },
    replay: record.replay,
  };
}

function baselineOf({ baseline, sealedBaseline, targets, setAside, sealedFailures }: Referee): object {
  return {
    reproduced: targets.length + sealedFailures.length > 0,
    public: tally(baseline.run.results),
    sealed: sealedBaseline ? tally(sealedBaseline.run.results) : null,
    must_fix: targets.map(({ id }) => id),
    set_aside: setAside,
    duration_ms: baseline.durationMs,
  };
}

function testFileHashes({ harness, brief }: Referee): Record<string, string> {
  return Object.fromEntries(
    [...harness.files()].sort().map((path) => [path, sha256(brief.base.read(path)?.content ?? "")]),
  );
}

function sealedDigest({ brief }: Referee): string | null {
  const files = brief.sealedTests?.overlay.map(({ path, after }) => `${sha256(after?.content ?? "")} ${path}`);
  return files ? sha256(files.sort().join("\0")) : null;
}
