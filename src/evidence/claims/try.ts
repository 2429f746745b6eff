import { availableParallelism, cpus, totalmem } from "node:os";
import { pathMatcher } from "../../policy/patterns.ts";
import type { Demo, Metric } from "../../policy/policy.ts";
import type { Referee } from "../../referee/referee.ts";
import type { Workshop } from "../../runners/workshop.ts";
import { type Candidate, changesOf } from "../../search/candidate.ts";
import { sha256 } from "../../support/digest.ts";
import { count } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import { firstMissing, isDocumented, isWithinTolerance, valuesOf } from "./output.ts";
import type { Claims, DemoReport, MetricReport, Trial } from "./reports.ts";
import { type Performance, perform, type Stage } from "./stage.ts";

/** Runs the demo and the metric that the base's policy declares. One at a time, since a metric may be a speed. */
export async function tryClaims(referee: Referee, workshop: Workshop, fix: Candidate | undefined): Promise<Claims> {
  const { demo, metric } = referee.brief.policy;
  const stage: Stage = { referee, workshop, changes: fix ? changesOf(fix, referee.brief) : [] };
  return { demo: demo && (await tryDemo(demo, stage)), metric: metric && (await tryMetric(metric, stage)) };
}

async function tryDemo(demo: Demo, stage: Stage): Promise<Trial<DemoReport>> {
  const { command, output, documented_in: page } = demo;
  const undocumented = [command, ...output].find((text) => !isDocumented(text, stage.referee.brief.base.text(page)));
  const { execution, problem }: Performance = undocumented
    ? { problem: `the base's ${page} does not say "${undocumented}"` }
    : await perform({ ...demo, yardstick: demo.scripts }, stage);
  const missing = execution && firstMissing(output, execution.log);
  const fault = problem ?? (missing && `it did not print the line "${missing}" in its turn`);
  const detail = fault ? `The demo was not shown: ${fault}.` : `The demo ran as ${page} says.`;
  return { execution, report: { shown: !fault, detail, command } };
}

async function tryMetric(metric: Metric, stage: Stage): Promise<Trial<MetricReport>> {
  const { name, command, value: stated, tolerance, scripts, dataset, configuration, seed } = metric;
  const { base } = stage.referee.brief;
  const env = { SEED: String(seed), PYTHONHASHSEED: String(seed) };
  const yardstick = [...scripts, ...dataset, ...configuration];
  const { execution, problem } = await perform({ ...metric, yardstick, env }, stage);
  const values = problem === undefined ? valuesOf(name, execution.log).filter(Number.isFinite) : [];
  // The code that is measured can print too, so no line is believed over another.
  const measured = values.length === 1 ? (values[0] ?? null) : null;
  const shown = measured !== null && isWithinTolerance(measured, stated, tolerance);
  const account =
    measured === null
      ? (problem ?? `it printed ${count(values.length, "value")} as "${name}: NUMBER", and must print one`)
      : `${name} is ${measured}, and is stated as ${stated} ± ${tolerance}`;
  return {
    execution,
    report: {
      shown,
      detail: `The metric was ${shown ? "" : "not "}reproduced: ${account}.`,
      ...{ command, name, stated, tolerance, measured, seed },
      dataset: describeFiles(dataset, base),
      configuration: describeFiles(configuration, base),
      hardware: {
        processor: cpus()[0]?.model.trim() || "unknown",
        architecture: process.arch,
        cores: availableParallelism(),
        memory_bytes: totalmem(),
      },
    },
  };
}

/** The digest is that of what `sha256sum` prints for the files, in order of their paths. */
function describeFiles(patterns: readonly string[], base: Snapshot): MetricReport["dataset"] {
  const files = [...base.paths].filter(pathMatcher(patterns)).sort();
  const lines = files.map((path) => `${sha256(base.read(path)?.content ?? "")}  ${path}\n`);
  return { paths: [...patterns], files: files.length, sha256: sha256(lines.join("")) };
}
