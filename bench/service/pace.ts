import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { times } from "../../src/support/collections.ts";
import { madeProject } from "../made.ts";
import { cli, expect, medianSeconds, ms, type Row, ratio, scratch, timed } from "../measure.ts";
import { patchFileFor } from "../subject.ts";
import { type JobAnswer, type Stand, withStand } from "./stand.ts";

/** The made pytest project, sent as an archive. */
export async function measureService(python: string): Promise<Row[]> {
  const subject = madeProject("pytest", python);
  const file = patchFileFor(subject, subject.fixedSource);
  const archive = execFileSync("tar", ["-czf", "-", "-C", subject.project, "."]).toString("base64");
  const flags = ["--allow-uploads", "--python", python];
  const verify = async ({ ask, ended }: Stand): Promise<JobAnswer> => {
    const job = await ended(await ask("/v1/verify?wait=50", { archive, patch: readFileSync(file, "utf8") }));
    expect("The service's verdict", job.verdict, "verified");
    return job;
  };

  const state = scratch.folder();
  const typed = await medianSeconds(7, async () => {
    const { verdict } = await cli(["verify", subject.project, "--patch", file, "--python", python], { state });
    expect("The CLI's verdict", verdict, "verified");
  });
  const { served, idle, busy } = await withStand({ flags }, async (stand) => {
    const job = await verify(stand);
    const served = await medianSeconds(7, () => verify(stand));
    await slowPoll(stand, job, setTimeout(3000));
    const idle = await slowPoll(stand, job, setTimeout(10_000));
    return { served, idle, busy: await slowPoll(stand, job, Promise.all(times(8, () => verify(stand)))) };
  });
  const secondsWith = (workers: number): Promise<number> =>
    withStand({ workers, isPinned: true, flags: [...flags, "--job-workers", "1"] }, async (stand) => {
      await Promise.all(times(workers, () => verify(stand)));
      return (await timed(() => Promise.all(times(8, () => verify(stand))))).seconds;
    });
  const [one, two] = [await secondsWith(1), await secondsWith(2)];
  return [
    {
      work: "`verify` through HTTP against the CLI, the pytest project",
      target: "at most 1x",
      measured: ratio(served, typed),
      basis: `${ms(served)} against ${ms(typed)}`,
    },
    {
      work: "p99 of polling, workers saturated against idle",
      target: "at most 5x",
      measured: ratio(busy, idle),
      basis: `${ms(busy)} against ${ms(idle)}`,
    },
    {
      work: "Two workers on Redis against one, a core each",
      target: "at least 1.7x",
      measured: ratio(one, two),
      basis: `8 jobs in ${two.toFixed(1)} s against ${one.toFixed(1)} s`,
    },
  ];
}

/** The 99th percentile, in seconds, of the polls that are made until `end`. */
async function slowPoll({ ask }: Stand, { job_id }: JobAnswer, end: Promise<unknown>): Promise<number> {
  const all: number[] = [];
  while (await Promise.race([end.then(() => false), setTimeout(10, true)]))
    all.push((await timed(() => ask(`/v1/jobs/${job_id}`))).seconds);
  return all.sort((a, b) => a - b)[Math.floor(0.99 * all.length)] ?? Number.NaN;
}
