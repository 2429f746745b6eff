import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { BoundedLog } from "../bounded-log.ts";
import { Bounds } from "../bounds.ts";
import { checkMounts, disarmWritten } from "../extra-mounts.ts";
import { containerFailure } from "../remedies.ts";
import type { Execution, Job } from "../sandbox.ts";
import { lingering } from "../watchdog.ts";
import { Container } from "./container.ts";
import type { Client } from "./engine.ts";
import { Gauge } from "./gauge.ts";
import { fetchHarvest } from "./harvest.ts";
import { jobScript, type Setting } from "./launch.ts";
import { layOut, stageInside } from "./layout.ts";
import { parseReading } from "./reading.ts";

/** `folder` is an empty one for this job alone. */
export async function runInContainer(
  job: Job,
  setting: Setting,
  folder: string,
  heavyIn: (folder: string) => string[],
): Promise<Execution> {
  const startedAt = performance.now();
  checkMounts(job);
  const [stage, fetched] = [join(folder, "stage"), join(folder, "fetched")];
  for (const path of [stage, fetched]) mkdirSync(path);
  const layout = layOut(job, stage, setting.image, heavyIn);
  writeFileSync(join(stage, "job"), jobScript(job, layout, setting));

  const container = new Container(setting, job, layout);
  let bounds: Bounds | undefined;
  try {
    await container.read();
    const command = container.start([`${stageInside}/job`]);
    await untilReady(command);
    const gauge = new Gauge(container, job.limits, parseReading(await container.read()));
    bounds = release(command, job);
    await gauge.watch(bounds);

    const hasExited = (await bounds.ended) === "exited";
    const last = await gauge.read();
    let lateHit = hasExited ? await gauge.limitHit(last) : undefined;
    const mayLinger = hasExited && !lateHit && last.processes.length > 0;
    const stragglers = mayLinger
      ? await lingering(async () => (await gauge.read()).processes.map(({ name }) => name))
      : [];
    // In a container that is full, nothing can be started to fetch with.
    const harvest = last.isCrowded ? () => {} : await fetchHarvest(container, job, layout, fetched);
    if (!harvest) lateHit = "disk_limit";
    const leaked = !(await container.close());
    if (leaked) command.child.kill("SIGKILL");
    const exitCode = await command.exitCode;
    harvest?.();
    const wasBusy = !hasExited && last.processes.some(({ isRunning }) => isRunning);
    return {
      ...(await bounds.execution({ exitCode: hasExited ? exitCode : null, stragglers, leaked, wasBusy })),
      ...(lateHit && { ending: lateHit }),
      // A runner's own clock runs while the container starts, so the base's duration must count that too.
      durationMs: Math.round(performance.now() - startedAt),
    };
  } catch (error) {
    bounds?.end("stopped");
    await container.close();
    throw error;
  } finally {
    disarmWritten(job);
  }
}

async function untilReady({ child, exitCode }: Client): Promise<void> {
  const complaints = new BoundedLog();
  const note = (chunk: Buffer): void => complaints.add(chunk);
  child.stderr.on("data", note);
  const isReady = await Promise.race([once(child.stdout, "data").then(() => true), exitCode.then(() => false)]);
  child.stderr.off("data", note);
  if (!isReady) throw containerFailure(complaints.toString());
}

function release({ child, exitCode }: Client, job: Job): Bounds {
  const bounds = new Bounds(job);
  bounds.takeOutput(child.stderr);
  bounds.takeReports(child.stdout as Socket);
  void exitCode.then(() => bounds.end("exited"));
  child.stdin.write("\n");
  if (typeof job.input === "object") job.input.pipe(child.stdin);
  else child.stdin.end(job.input);
  return bounds;
}
