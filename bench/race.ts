import type { RunResult } from "../src/index.ts";
import type { Made } from "./made.ts";
import { cli, expect, ms, type Row, ratio, secondsPerRefusal, type Timed, timed } from "./measure.ts";
import { baselineSeconds, proposalsFor, type Subject, workers } from "./subject.ts";

/** One round of `repair`, with a candidate for each of these texts of the subject's file. */
export async function race(
  subject: Subject,
  sources: readonly string[],
  python: string,
  nodeFlags: string[] = [],
): Promise<Timed<RunResult>> {
  const budget = ["--samples", `${sources.length}`, "--workers", `${workers}`, "--max-attempts", "1"];
  const flags = ["--proposals", proposalsFor(subject, sources), "--python", python, ...(subject.flags ?? [])];
  const run = await timed(() => cli(["repair", subject.project, ...flags, ...budget], { nodeFlags }));
  expect("The number of candidates judged", run.value.candidates.length, sources.length);
  return run;
}

export interface Trial {
  readonly name: string;
  readonly target: string;
  readonly candidates: number;
  /** How many of them the baseline is timed on. */
  readonly sampled: number;
}

export async function refusals(subject: Made, python: string, { name, target, ...amounts }: Trial): Promise<Row> {
  const sources = subject.wrongSources(amounts.candidates);
  const each = await baselineSeconds(subject, sources.slice(0, amounts.sampled));
  const { value, seconds } = await race(subject, sources, python);
  expect("The selected candidate", value.selected_index, null);
  const ours = secondsPerRefusal(value);
  return {
    work: `${sources.length} wrong candidates, ${name}`,
    target,
    measured: `${ratio(each, ours)}; ${ratio(each * sources.length, seconds)} for the whole command`,
    basis: `${ms(ours)} against ${ms(each)} each; ${seconds.toFixed(1)} s in all`,
  };
}
