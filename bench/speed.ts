import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type * as Library from "../src/index.ts";
import { longSuite } from "./long-suite.ts";
import { type Made, madeProject } from "./made.ts";
import { cli, expect, medianSeconds, ms, type Row, ratio, scratch, secondsPerRefusal, withPeak } from "./measure.ts";
import { race, refusals } from "./race.ts";
import { baselineSeconds, copyAndRun, patchFileFor, type Subject, workers } from "./subject.ts";

const library: typeof Library = await import(resolve("dist/index.js"));

/** Each measures some rows of the table, with `python` on both sides. */
export const speedParts: Readonly<Record<string, (python: string) => Promise<Row[]>>> = {
  async small(python) {
    const [pytest, node] = [madeProject("pytest", python), madeProject("node:test", python)];
    return [
      await refusals(pytest, python, { name: "20-test pytest project", target: "10x", candidates: 200, sampled: 200 }),
      await refusals(node, python, { name: "20-test node:test project", target: "4x", candidates: 200, sampled: 200 }),
      await oneFix("`verify`, the pytest project", "at most 8x", pytest, python, 7),
      await oneFix("`verify`, the node:test project", "at most 8x", node, python, 7),
    ];
  },

  async long(python) {
    const subject = await longSuite(python);
    return [
      await refusals(subject, python, {
        name: "more-itertools",
        target: "100x",
        candidates: 200,
        sampled: 2 * workers,
      }),
      await oneAmongMany(subject, python),
      await oneFix("`verify`, more-itertools", "at most 1.5x", subject, python, 1),
    ];
  },

  async files(python) {
    const costWith = async (files: number): Promise<number> => {
      const subject = madeProject("pytest", python, { padding: files });
      return secondsPerRefusal((await race(subject, subject.wrongSources(600), python)).value);
    };
    const [few, many] = [await costWith(1000), await costWith(100_000)];
    const work = "Cost of a candidate, 100,000 files against 1,000";
    return [{ work, target: "at most 1.2x", measured: ratio(many, few), basis: `${ms(many)} against ${ms(few)}` }];
  },

  async memory(python) {
    const subject = madeProject("pytest", python);
    const peakWith = async (candidates: number): Promise<string> =>
      (await withPeak((nodeFlags) => race(subject, subject.wrongSources(candidates), python, nodeFlags))).peak;
    const [few, many] = [await peakWith(1000), await peakWith(10_000)];
    return [
      {
        work: "Peak memory, 10,000 candidates",
        target: "under 250 MB, and flat",
        measured: many,
        basis: `${few} for 1,000`,
      },
    ];
  },

  async version() {
    const node = (...args: string[]): Promise<number> => medianSeconds(31, () => spawnSync(process.execPath, args));
    const [bare, ours] = [await node("-e", "0"), await node("dist/cli/main.js", "--version")];
    return [
      {
        work: "`--version`, against `node -e 0`",
        target: "at most 2x",
        measured: ratio(ours, bare),
        basis: `${ms(ours)} against ${ms(bare)}`,
      },
    ];
  },
};

async function oneAmongMany(subject: Made, python: string): Promise<Row> {
  const sources = subject.wrongSources(31).toSpliced(16, 0, subject.fixedSource);
  const plain = sources.length * (await baselineSeconds(subject, sources.slice(16, 16 + workers)));
  const { value, seconds } = await race(subject, sources, python);
  expect("The selected candidate", value.selected_index, 16);
  const basis = `${seconds.toFixed(0)} s against ${plain.toFixed(0)} s`;
  return { work: "32 candidates, one right, more-itertools", target: "5x", measured: ratio(plain, seconds), basis };
}

async function oneFix(work: string, target: string, subject: Subject, python: string, samples: number): Promise<Row> {
  const patch = patchFileFor(subject, subject.fixedSource);
  const plain = await medianSeconds(samples, async () =>
    expect("The plain run's exit code", await copyAndRun(subject, subject.fixedSource), 0),
  );
  const verifying = (verify: () => Promise<Library.RunResult>): Promise<number> =>
    medianSeconds(samples, async () => expect("The verdict on the fix", (await verify()).verdict, "verified"));
  const byCli = await verifying(() => cli(["verify", subject.project, "--patch", patch, "--python", python]));
  const byLibrary = await verifying(() => {
    process.env.XDG_STATE_HOME = scratch.folder();
    return library.verify({ repo: subject.project, patch: readFileSync(patch), python });
  });
  const measured = `${ratio(byCli, plain)}; ${ratio(byLibrary, plain)} through the library`;
  return { work, target, measured, basis: `${byCli.toFixed(2)} s against ${plain.toFixed(2)} s` };
}
