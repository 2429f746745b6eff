import { execFileSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../support/errors.ts";
import { checkMounts, disarmWritten, mountsOf } from "./extra-mounts.ts";
import { currentIdentity, type Identity, nurseryIdentity } from "./identity.ts";
import { findTools, launchCommand, type Tools } from "./launch.ts";
import { stage } from "./mounts.ts";
import { ForkingServer } from "./nursery.ts";
import { sandboxFailure } from "./remedies.ts";
import type { Execution, Job, NurseryJob, Sandbox, Workspace } from "./sandbox.ts";
import { fillStage, handOver } from "./stage.ts";
import { Supervised } from "./supervised.ts";
import { Watchdog } from "./watchdog.ts";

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
    run: async (job) => await new BubblewrapRun(job, tools, currentIdentity()).complete(),
    openNursery: (job, width) =>
      new ForkingServer(
        (server, onStart) => new BubblewrapRun(server, tools, nurseryIdentity(), { ...job, onStart }).complete(),
        job,
        width,
      ),
  };
}

interface Serving extends Pick<NurseryJob, "folders"> {
  readonly onStart: (proc: string) => void;
}

/** Each fork has a watchdog of its own, so the server's can look less often. */
const serverWatchMs = 1000;
const stepMs = 30_000;

class BubblewrapRun {
  readonly #job: Job;
  readonly #identity: Identity;
  readonly #serving: Serving | undefined;
  readonly #child: Supervised;
  readonly #handles: number[] = [];
  readonly #mounts = new Map<string, Workspace>();

  constructor(job: Job, tools: Tools, identity: Identity, serving?: Serving) {
    checkMounts(job);
    this.#job = job;
    this.#identity = identity;
    this.#serving = serving;
    // Even the outer stages get the job's environment alone: it can be read from /proc/1 inside.
    this.#child = new Supervised(launchCommand(job, tools, identity, serving !== undefined), job, {
      cwd: "/",
      env: job.env,
    });
  }

  async complete(): Promise<Execution> {
    try {
      return await this.#supervise(await this.#setUp());
    } finally {
      for (const handle of this.#handles) closeSync(handle);
      disarmWritten(this.#job);
    }
  }

  async #setUp(): Promise<{ disk: string; merged: string; initPid: number }> {
    const child = this.#child;
    try {
      await this.#reach("unshared");
      this.#identity.map(child.pid);
      // If memory runs out before the watchdog looks, the kernel should pick the job and not the user's programs.
      writeFileSync(`/proc/${child.pid}/oom_score_adj`, "1000");
      child.proceed();
      await this.#reach("staged");
      const disk = this.#hold(stage);
      child.logFrom(join(disk, "output"));
      fillStage(disk, this.#job);
      if (this.#serving && this.#identity.privileged) handOver(disk, this.#serving.folders);
      child.proceed();
      await this.#reach("ready");
      const initPid = Number.parseInt(readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8"), 10);
      for (const [index, { path, mode }] of mountsOf(this.#job).entries()) {
        if (mode !== "throwaway" || !this.#job.harvestMount) continue;
        this.#mounts.set(path, {
          merged: this.#hold(`${stage}/${index}/merged`),
          written: join(disk, `${index}/upper`),
        });
      }
      return { disk, merged: this.#hold(`${stage}/merged`), initPid };
    } catch (error) {
      await child.kill(-child.pid);
      throw sandboxFailure(child.bounds.log.toString() || messageOf(error));
    }
  }

  async #supervise({ disk, merged, initPid }: { disk: string; merged: string; initPid: number }): Promise<Execution> {
    const child = this.#child;
    const proc = `/proc/${initPid}/root/proc`;
    // Process 1 is bubblewrap's init, and process 2 the script that started the command.
    const watchdog = new Watchdog({ proc, disk, ownProcesses: 2 }, this.#job.limits);
    this.#serving?.onStart(proc);
    child.proceed();
    const [ending] = await Promise.all([child.outcome(), watchdog.watch(child.bounds, this.#serving && serverWatchMs)]);
    const wasBusy = ending !== "exited" && watchdog.isBusy();
    const lateHit = watchdog.lateHit(ending);
    const stragglers = ending === "exited" && !lateHit ? await watchdog.stragglers() : [];
    // When a process namespace's init dies, the kernel kills all the rest before reporting its exit.
    const leaked = !(await child.kill(initPid));
    this.#job.harvest?.({ merged, written: join(disk, "upper") });
    for (const [path, workspace] of this.#mounts) this.#job.harvestMount?.(path, workspace);
    return { ...(await child.execution({ stragglers, leaked, wasBusy })), ...(lateHit && { ending: lateHit }) };
  }

  async #reach(expected: string): Promise<void> {
    const silence = setTimeout(() => void this.#child.kill(-this.#child.pid), stepMs);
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

function versionOf(bwrap: string): string | null {
  try {
    return /[\d.]+/.exec(execFileSync(bwrap, ["--version"], { encoding: "utf8", stdio: "pipe" }))?.[0] ?? null;
  } catch {
    // The first job fails too, and with the output that tells why.
    return null;
  }
}
