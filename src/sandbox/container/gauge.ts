import { setTimeout as sleep } from "node:timers/promises";
import { total } from "../../support/collections.ts";
import type { Bounds } from "../bounds.ts";
import { fileLimit } from "../launch.ts";
import type { LimitHit, Limits } from "../sandbox.ts";
import type { Container } from "./container.ts";
import { bytesIn, fieldsByProcess, parseReading, type Reading } from "./reading.ts";

const intervalMs = 150;
/** A closer look costs a call to the engine. */
const closerLookMs = 1000;

/** Holds a container to its limits by the keeper's readings, which work the same through a virtual machine. */
export class Gauge {
  readonly #container: Container;
  readonly #limits: Limits;
  readonly #start: Reading;
  #nextCloserLook = 0;

  /** `start` is from before the command, so that the project's copy is not charged to it. */
  constructor(container: Container, limits: Limits, start: Reading) {
    this.#container = container;
    this.#limits = limits;
    this.#start = start;
  }

  /** Keeps looking until the job ends, and ends it at a limit. */
  async watch(bounds: Bounds): Promise<void> {
    while (!(await Promise.race([bounds.ended, sleep(intervalMs)]))) {
      const hit = await this.limitHit(await this.read());
      if (hit) bounds.end(hit);
    }
  }

  async read(): Promise<Reading> {
    return parseReading(await this.#container.read());
  }

  async limitHit({ processes, diskBytes, files, isCrowded }: Reading): Promise<LimitHit | undefined> {
    const limits = this.#limits;
    const written = diskBytes - this.#start.diskBytes;
    if (isCrowded || processes.length > limits.processes) return "process_limit";
    if (written >= limits.diskBytes || files - this.#start.files > fileLimit(limits.diskBytes)) return "disk_limit";
    const isSuspect =
      written > limits.outputBytes || total(processes.map(({ memoryBytes }) => memoryBytes)) > limits.memoryBytes;
    if (!isSuspect || processes.length === 0 || performance.now() < this.#nextCloserLook) return undefined;
    const hit = await this.#lookCloser(processes);
    this.#nextCloserLook = performance.now() + closerLookMs;
    return hit;
  }

  /** Only the job's own user can see the nameless files that capture its output, or which of its pages are shared. */
  async #lookCloser(processes: Reading["processes"]): Promise<LimitHit | undefined> {
    const script = `stat -L -c "captured %h %s" /proc/[0-9]*/fd/[12] 2>/dev/null
      grep -sE "^(Swap)?Pss:" /proc/[0-9]*/smaps_rollup /dev/null; echo`;
    const lines = (await this.#container.ask(script).catch(() => "")).split("\n");
    const captured = lines.map((line) => Number(/^captured 0 (\d+)/.exec(line)?.[1] ?? 0));
    if (captured.some((bytes) => bytes > this.#limits.outputBytes)) return "output_limit";
    const shares = fieldsByProcess(lines);
    const living = new Set((await this.read()).processes.map(({ pid }) => pid));
    const used = processes.map(({ pid, memoryBytes }) => {
      const field = shares.get(pid);
      if (field) return Math.min(memoryBytes, bytesIn([...field("Pss"), ...field("SwapPss")]));
      return living.has(pid) ? memoryBytes : 0;
    });
    return total(used) > this.#limits.memoryBytes ? "memory_limit" : undefined;
  }
}
