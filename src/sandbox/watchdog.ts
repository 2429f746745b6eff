import { readdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { LimitHit, Limits } from "./sandbox.ts";

export const watchIntervalMs = 40;

/** Process 1 is bubblewrap's init, and process 2 the script that started the command. */
const ownProcesses = new Set(["1", "2"]);

/** Measures a sandbox from outside, through its own `/proc`. Unlike cgroups, this needs no privilege. */
export class Watchdog {
  readonly #proc: string;
  readonly #disk: string;
  readonly #limits: Limits;

  constructor(initPid: number, disk: string, limits: Limits) {
    this.#proc = `/proc/${initPid}/root/proc`;
    this.#disk = disk;
    this.#limits = limits;
  }

  limitHit(): LimitHit | undefined {
    const processes = this.#processes();
    const { memoryBytes, outputBytes } = this.#limits;
    if (processes.length > this.#limits.processes) return "process_limit";
    if (processes.some((pid) => this.#capturedBytes(pid) > outputBytes)) return "output_limit";
    const { bavail, ffree } = statfsSync(this.#disk);
    if (bavail === 0 || ffree === 0) return "disk_limit";
    // Resident size is cheap to read but counts shared pages once per process, so an excess is measured again.
    const overMemory =
      this.#sum(processes, "status", /^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)/gm) > memoryBytes &&
      this.#sum(processes, "smaps_rollup", /^(?:Swap)?Pss:\s*(\d+)/gm) > memoryBytes;
    return overMemory ? "memory_limit" : undefined;
  }

  /** Helpers such as Python's resource tracker end just after their parent, so they get a moment. */
  async stragglers(): Promise<string[]> {
    for (let waited = 0; waited < 500 && this.#processes().length > 0; waited += 20) await sleep(20);
    return this.#processes().map((pid) => this.#read(pid, "comm").trim());
  }

  #processes(): string[] {
    const names = whileAlive(() => readdirSync(this.#proc)) ?? [];
    return names.filter((name) => /^\d+$/.test(name) && !ownProcesses.has(name));
  }

  /** A runner that captures output points stdout and stderr at nameless files. */
  #capturedBytes(pid: string): number {
    const files = [1, 2].map((fd) => whileAlive(() => statSync(`${this.#proc}/${pid}/fd/${fd}`)));
    return Math.max(...files.map((file) => (file?.nlink === 0 ? file.size : 0)));
  }

  #sum(processes: readonly string[], file: string, kilobytes: RegExp): number {
    const matches = processes.flatMap((pid) => [...this.#read(pid, file).matchAll(kilobytes)]);
    return matches.reduce((sum, match) => sum + Number(match[1]) * 1024, 0);
  }

  #read(pid: string, file: string): string {
    return whileAlive(() => readFileSync(`${this.#proc}/${pid}/${file}`, "utf8")) ?? "";
  }
}

/** A dying process's entries fail in many ways, and each means that it no longer counts. */
function whileAlive<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
