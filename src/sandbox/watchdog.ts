import { readdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { total } from "../support/collections.ts";
import { kibibyte } from "../support/units.ts";
import type { Bounds } from "./bounds.ts";
import type { Ending, LimitHit, Limits } from "./sandbox.ts";

export interface Watched {
  readonly proc: string;
  readonly disk: string;
  /** How many of the first process ids are the sandbox's own, and not the job's. */
  readonly ownProcesses: number;
}

/** Measures a sandbox from outside, through its own `/proc`. Unlike cgroups, this needs no privilege. */
export class Watchdog {
  readonly #proc: string;
  readonly #disk: string;
  readonly #ownProcesses: number;
  readonly #limits: Limits;

  constructor({ proc, disk, ownProcesses }: Watched, limits: Limits) {
    this.#proc = proc;
    this.#disk = disk;
    this.#ownProcesses = ownProcesses;
    this.#limits = limits;
  }

  /** Keeps looking until the job ends, and ends it at a limit. */
  async watch(bounds: Bounds, intervalMs = 40): Promise<Ending> {
    const timer = setInterval(() => {
      const hit = this.#limitHit();
      if (hit) bounds.end(hit);
    }, intervalMs);
    return await bounds.ended.finally(() => clearInterval(timer));
  }

  isBusy(): boolean {
    return this.#processes().some((pid) => /^State:\s*R/m.test(this.#read(pid, "status")));
  }

  #limitHit(): LimitHit | undefined {
    const processes = this.#processes();
    const { memoryBytes, outputBytes } = this.#limits;
    if (processes.length > this.#limits.processes) return "process_limit";
    if (processes.some((pid) => this.#capturedBytes(pid) > outputBytes)) return "output_limit";
    if (this.#isDiskFull()) return "disk_limit";
    // Resident size is cheap to read but counts shared pages once per process, so an excess is measured again.
    const resident = (pid: string): number =>
      bytesIn(this.#read(pid, "status"), /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm);
    // A process can close that closer look to us, and then counts in full.
    const share = (pid: string): number =>
      bytesIn(this.#read(pid, "smaps_rollup"), /^(?:Swap)?Pss:\s*(\d+)/gm) || resident(pid);
    const overMemory = [resident, share].every((measure) => total(processes.map(measure)) > memoryBytes);
    return overMemory ? "memory_limit" : undefined;
  }

  /** What the last look missed. A test fails the moment that the disk is full, and that may end or stop the job. */
  lateHit(ending: Ending): LimitHit | undefined {
    if (ending === "exited") return this.#limitHit();
    return ending === "stopped" && this.#isDiskFull() ? "disk_limit" : undefined;
  }

  stragglers(): Promise<string[]> {
    return lingering(() => this.#processes().map((pid) => this.#read(pid, "comm").trim()));
  }

  #isDiskFull(): boolean {
    const disk = whileAlive(() => statfsSync(this.#disk));
    return disk?.bavail === 0 || disk?.ffree === 0;
  }

  #processes(): string[] {
    const names = whileAlive(() => readdirSync(this.#proc)) ?? [];
    return names.filter((name) => Number(name) > this.#ownProcesses);
  }

  /** A runner that captures output points stdout and stderr at nameless files. */
  #capturedBytes(pid: string): number {
    const files = [1, 2].map((fd) => whileAlive(() => statSync(`${this.#proc}/${pid}/fd/${fd}`)));
    return Math.max(...files.map((file) => (file?.nlink === 0 ? file.size : 0)));
  }

  #read(pid: string, file: string): string {
    return whileAlive(() => readFileSync(`${this.#proc}/${pid}/${file}`, "utf8")) ?? "";
  }
}

/** Helpers such as Python's resource tracker end just after their parent, so they get a moment. */
export async function lingering(list: () => string[] | Promise<string[]>): Promise<string[]> {
  const deadline = performance.now() + 500;
  for (;;) {
    const isLast = performance.now() >= deadline;
    const names = await list();
    if (isLast || names.length === 0) return names;
    await sleep(20);
  }
}

function bytesIn(text: string, kilobytes: RegExp): number {
  return total([...text.matchAll(kilobytes)].map(([, amount]) => Number(amount) * kibibyte));
}

/** A dying process's entries fail in many ways, and each means that it no longer counts. */
function whileAlive<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
