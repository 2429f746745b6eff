import { execFileSync } from "node:child_process";
import { chmodSync, closeSync, linkSync, mkdirSync, openSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../support/errors.ts";
import { currentIdentity } from "./identity.ts";
import { findTools, launchCommand, type Tools } from "./launch.ts";
import { planLayer, writeLayer } from "./layer.ts";
import { stage } from "./mounts.ts";
import { sandboxFailure } from "./remedies.ts";
import type { Execution, Job, Sandbox } from "./sandbox.ts";
import { Supervised } from "./supervised.ts";
import { Watchdog, watchIntervalMs } from "./watchdog.ts";

export function bubblewrapSandbox(): Sandbox {
  const tools = findTools();
  return {
    isolation: {
      sandbox: "bubblewrap",
      version: versionOf(tools.bwrap),
      filesystem: "copy-on-write layer over the project; toolchain read-only; nothing else of the host",
      network: "own loopback only",
      limits: ["time", "output", "memory", "processes", "disk"],
    },
    run: (job) => new BubblewrapRun(job, tools).complete(),
  };
}

class BubblewrapRun {
  readonly #job: Job;
  readonly #child: Supervised;
  readonly #handles: number[] = [];

  constructor(job: Job, tools: Tools) {
    this.#job = job;
    // Even the outer stages get the job's environment alone: it can be read from /proc/1 inside.
    this.#child = new Supervised(launchCommand(job, tools, currentIdentity()), job, { cwd: "/", env: job.env });
  }

  async complete(): Promise<Execution> {
    try {
      return await this.#supervise(await this.#setUp());
    } finally {
      for (const handle of this.#handles) closeSync(handle);
    }
  }

  async #setUp(): Promise<{ disk: string; merged: string; initPid: number }> {
    const child = this.#child;
    try {
      await this.#reach("unshared");
      currentIdentity().map(child.pid);
      // If memory runs out before the watchdog looks, the kernel should pick the job and not the user's programs.
      writeFileSync(`/proc/${child.pid}/oom_score_adj`, "1000");
      child.proceed();
      await this.#reach("staged");
      const disk = this.#hold(stage);
      child.logFrom(join(disk, "output"));
      fillStage(disk, this.#job);
      child.proceed();
      await this.#reach("ready");
      const initPid = Number.parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8"), 10);
      return { disk, merged: this.#hold(`${stage}/merged`), initPid };
    } catch (error) {
      await child.kill(-child.pid);
      throw sandboxFailure(child.log.toString() || messageOf(error));
    }
  }

  async #supervise({ disk, merged, initPid }: { disk: string; merged: string; initPid: number }): Promise<Execution> {
    const child = this.#child;
    const watchdog = new Watchdog(initPid, disk, this.#job.limits);
    const watch = setInterval(() => {
      const hit = watchdog.limitHit();
      if (hit) child.end(hit);
    }, watchIntervalMs);
    child.proceed();
    const ending = await child.outcome();
    clearInterval(watch);
    const lateHit = ending === "exited" ? watchdog.limitHit() : undefined;
    const stragglers = ending === "exited" && !lateHit ? await watchdog.stragglers() : [];
    // When a process namespace's init dies, the kernel kills all the rest before reporting its exit.
    const leaked = !(await child.kill(initPid));
    this.#job.harvest?.({ merged, written: join(disk, "upper") });
    return { ...(await child.execution({ stragglers, leaked })), ...(lateHit && { ending: lateHit }) };
  }

  async #reach(expected: string): Promise<void> {
    const silence = setTimeout(() => void this.#child.kill(-this.#child.pid), 30_000);
    const heard = await this.#child.hear();
    clearTimeout(silence);
    if (heard !== expected) throw new Error(`it ended before it was ${expected}`);
  }

  /** A path to one of the job's mounts that stays valid after its namespace is gone. */
  #hold(mount: string): string {
    const handle = openSync(`/proc/${this.#child.pid}/root${mount}`, "r");
    this.#handles.push(handle);
    return `/proc/self/fd/${handle}/.`;
  }
}

function fillStage(disk: string, job: Job): void {
  for (const name of ["upper", "work", "merged", "tmp", "var", "shm", "empty"]) mkdirSync(join(disk, name));
  for (const name of ["tmp", "var", "shm"]) chmodSync(join(disk, name), 0o1777);
  writeFileSync(join(disk, "blank"), "");
  // By a symlink, the project's path may hold the commas and colons that mount options cannot.
  symlinkSync(job.root, join(disk, "lower"));
  const plan = planLayer(job);
  writeLayer(join(disk, "upper"), plan);
  for (const path of plan.removals) {
    const whiteout = join(disk, "upper", path);
    mkdirSync(dirname(whiteout), { recursive: true });
    linkSync(join(disk, "whiteout"), whiteout);
  }
}

function versionOf(bwrap: string): string | null {
  try {
    return /[\d.]+/.exec(execFileSync(bwrap, ["--version"], { encoding: "utf8", stdio: "pipe" }))?.[0] ?? null;
  } catch {
    // The first job fails too, and with the output that tells why.
    return null;
  }
}
