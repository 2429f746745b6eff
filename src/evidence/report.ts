import type { Reason } from "../referee/reasons.ts";
import type { ReproductionTest } from "../search/reproduction.ts";
import { count, listSome } from "../support/text.ts";
import { mebibyte } from "../support/units.ts";
import type { MetricReport } from "./claims/reports.ts";
import { notProved } from "./evidence.ts";
import { levelMeanings } from "./level.ts";
import { asText, fenced, table } from "./markdown.ts";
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
  const duties = Object.entries(result.policy_evidence ?? {});
  const runs = {
    Base: referee?.baseline.run,
    "With the patch": ruling?.runs.whole ?? ruling?.runs.judged,
    "With the patch, until it was rejected": ruling?.runs.partial,
    "Sealed, base": referee?.sealedBaseline?.run,
    "Sealed, with the patch": ruling?.runs.sealed,
  };
  const sections: Record<string, readonly string[]> = {
    Project: result.origin ? [asText(`${result.origin.url} at ${result.origin.commit}`)] : [],
    Cause: result.cause ? [asText(result.cause)] : [],
    Change: result.diff ? [fenced(result.diff)] : [],
    Outcome: [outcomeOf(result)],
    "Evidence level": describeLevel(result),
    Reasons: result.reasons.map((reason) => `- ${describe(reason)}`),
    "Model-written test": record.modelTest ? describeTest(record.modelTest) : [],
    Tests: table(
      ["Run", "Passed", "Failed", "Skipped"],
      Object.entries(runs).flatMap(([name, run]) => (run ? [[name, ...Object.values(tally(run.results))]] : [])),
    ),
    Cases: record.snippet ? casesReport(record.snippet) : [],
    "Turned green": table(
      ["Test", "Whose"],
      result.reproductions.slice(0, 50).map(({ test, origin }) => [test, `the ${origin}'s`]),
    ),
    "Set aside": table(
      ["Test", "Why"],
      result.set_aside.map(({ test, cause }) => [test, cause]),
    ),
    Duties: table(
      ["Duty", "Requirement", "The proposer's reason", "Result"],
      duties.map(([name, duty]) => [name, duty.requirement, duty.candidate_reason ?? "", duty.result]),
    ),
    Candidates: table(
      ["Index", "Round", "Status", "Bytes", "Why"],
      record.operation === "repair"
        ? result.candidates.map(({ index, proposer, attempt, status, size_bytes, reasons }) => [
            proposer ? `${index} (${proposer})` : index,
            attempt,
            status,
            size_bytes,
            reasons[0]?.message ?? "",
          ])
        : [],
    ),
    Ranking: record.ranking ? rankingReport(record.ranking) : [],
    Spend: result.spend ? [describeSpend(result.spend)] : [],
    Probes: (ruling?.probes ?? []).map(
      ({ probe, runs, reasons }) => `- ${asText(probe)}: ${count(runs, "run")}, ${count(reasons.length, "finding")}`,
    ),
    Notes: result.notes.map((note) => `- ${asText(note)}`),
    Isolation: isolation
      ? [
          asText(
            `Sandbox: ${isolation.sandbox}. Files: ${isolation.filesystem}. Network: ${isolation.network}. Limits: ${isolation.limits.join(", ")}.`,
          ),
        ]
      : [],
    "What this does not prove": selected
      ? (record.snippet ? notProvedOfSnippet : notProved).map((claim) => `- ${claim}`)
      : [],
  };
  const body = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length > 0 ? [`## ${title}`, lines.join("\n")] : [],
  );
  return `${[`# patchwarden ${record.operation}: ${result.verdict}`, ...body].join("\n\n")}\n`;
}

function describeLevel({ evidence_level: level, demo, metric }: RunResult): string[] {
  const facts = [demo?.detail, metric?.detail, ...(metric ? conditionsOf(metric) : [])];
  const list = facts.flatMap((fact) => (fact ? [`- ${asText(fact)}`] : []));
  return level ? [`${level}: ${levelMeanings[level]}.`, ...(list.length > 0 ? ["", ...list] : [])] : [];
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

function describeTest({ model, path, reason, content }: ReproductionTest): string[] {
  const origin = `No test failed, so ${model} wrote ${path} before any fix was proposed. Its reason: ${reason}`;
  return [asText(origin), "", fenced(content.toString(), "")];
}

function describe({ code, message }: Reason): string {
  return `\`${code}\`: ${asText(message)}`;
}
