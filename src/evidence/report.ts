import type { Isolation } from "../sandbox/sandbox.ts";
import type { ReproductionTest } from "../search/reproduction.ts";
import { count, listSome } from "../support/text.ts";
import { mebibyte } from "../support/units.ts";
import type { MetricReport } from "./claims/reports.ts";
import { notProved } from "./evidence.ts";
import { levelMeanings } from "./level.ts";
import { type Block, documentOf, fenced, list, paragraph, table } from "./markdown.ts";
import { outcomeOf } from "./outcome.ts";
import { rankingReport } from "./ranking.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";
import type { RunResult } from "./result.ts";
import { casesReport, notProvedOfSnippet } from "./snippet.ts";
import { describeSpend } from "./spend.ts";
import { tally } from "./tally.ts";

/** `report.md`: the cause, the change and the outcome, for the person who decides. */
export function reportOf(record: RunRecord, result: RunResult): string {
  const { referee, selected, isolation } = record;
  const ruling = candidateInFocus(record)?.ruling;
  const runs = {
    Base: referee?.baseline.run,
    "With the patch": ruling?.runs.whole ?? ruling?.runs.judged,
    "With the patch, until it was rejected": ruling?.runs.partial,
    "Sealed, base": referee?.sealedBaseline?.run,
    "Sealed, with the patch": ruling?.runs.sealed,
  };
  const { evidence_level: level, origin, spend, demo, metric } = result;
  const probes = (ruling?.probes ?? []).map(
    ({ probe, runs, reasons }) => `${probe}: ${count(runs, "run")}, ${count(reasons.length, "finding")}`,
  );
  const claims = [demo?.detail, metric?.detail, ...(metric ? conditionsOf(metric) : [])].flatMap((fact) => fact ?? []);
  const counts = Object.entries(runs).flatMap(([name, run]) =>
    run ? [[name, ...Object.values(tally(run.results))]] : [],
  );
  const reproductions = result.reproductions.slice(0, 50).map(({ test, origin }) => [test, `the ${origin}'s`]);
  const asides = result.set_aside.map(({ test, cause }) => [test, cause]);
  return documentOf(`patchwarden ${record.operation}: ${result.verdict}`, {
    Project: [paragraph(origin && `${origin.url} at ${origin.commit}`)],
    Cause: [paragraph(result.cause)],
    Change: [fenced(result.diff, "diff")],
    Outcome: [paragraph(outcomeOf(result))],
    "Evidence level": level ? [paragraph(`${level}: ${levelMeanings[level]}.`), list(claims)] : [],
    Reasons: [list(result.reasons)],
    "Model-written test": record.modelTest ? describeTest(record.modelTest) : [],
    Tests: [table(["Run", "Passed", "Failed", "Skipped"], counts)],
    Cases: record.snippet ? [casesReport(record.snippet)] : [],
    "Turned green": [table(["Test", "Whose"], reproductions)],
    "Set aside": [table(["Test", "Why"], asides)],
    Duties: [dutiesOf(result)],
    Candidates: record.operation === "repair" ? [candidatesOf(result)] : [],
    Ranking: record.ranking ? rankingReport(record.ranking) : [],
    Spend: [paragraph(spend && describeSpend(spend))],
    Probes: [list(probes)],
    Notes: [list(result.notes)],
    Isolation: [paragraph(isolation && describeIsolation(isolation))],
    "What this does not prove": selected ? [list(record.snippet ? notProvedOfSnippet : notProved)] : [],
  });
}

function dutiesOf({ policy_evidence: duties }: RunResult): Block {
  return table(
    ["Duty", "Requirement", "The proposer's reason", "Result"],
    Object.entries(duties ?? {}).map(([name, duty]) => [
      name,
      duty.requirement,
      duty.candidate_reason ?? "",
      duty.result,
    ]),
  );
}

function candidatesOf({ candidates }: RunResult): Block {
  return table(
    ["Index", "Round", "Status", "Bytes", "Why"],
    candidates.map(({ index, proposer, attempt, status, size_bytes, reasons }) => [
      proposer ? `${index} (${proposer})` : index,
      attempt,
      status,
      size_bytes,
      reasons[0]?.message ?? "",
    ]),
  );
}

function describeIsolation({ sandbox, filesystem, network, limits }: Isolation): string {
  return `Sandbox: ${sandbox}. Files: ${filesystem}. Network: ${network}. Limits: ${limits.join(", ")}.`;
}

function conditionsOf({ dataset, configuration, seed, hardware }: MetricReport): string[] {
  const { processor, cores, memory_bytes, architecture } = hardware;
  return [
    ...Object.entries({ "Data set": dataset, Configuration: configuration }).map(
      ([what, { paths, sha256 }]) => `${what}: ${paths.length > 0 ? `${listSome(paths)} (SHA-256 ${sha256})` : "none"}`,
    ),
    `Seed: ${seed}`,
    `Hardware: ${processor}, ${architecture}, ${count(cores, "core")}, ${Math.round(memory_bytes / mebibyte)} MiB`,
  ];
}

function describeTest({ model, path, reason, content }: ReproductionTest): Block[] {
  const origin = `No test failed, so ${model} wrote ${path} before any fix was proposed. Its reason: ${reason}`;
  return [paragraph(origin), fenced(content.toString())];
}
