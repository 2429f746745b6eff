import type { Request, Stop } from "./messages.mts";

/** Unwinds the interpreter. Python cannot catch it. */
export class Halt extends Error {}

export const descriptors = { stdin: 0, stdout: 1, stderr: 2, report: 3, request: 4 } as const;
/** CPython looks for signals once in so many loop turns and calls. */
const stepsPerLook = 50;
const sigint = 2;
/** After the interrupt, enough for the driver to say where the program was. */
const graceSteps = 50_000;

export interface OpenFile {
  readonly bytes: Buffer;
  at: number;
}

/** All the state of one run that lies outside the interpreter's memory. Each run gets a new one. */
export class World {
  readonly request: Request;
  readonly files = new Map<number, OpenFile>();
  readonly written: Record<number, Buffer[]> = { 1: [], 2: [] };
  report = "";
  stop: Stop | undefined;
  steps = 0;
  #interruptedAt: number | undefined;
  #outputBytes = 0;
  #elapsedMs = 0;
  #sleptMs = 0;
  #chance = 1;

  constructor(request: Request) {
    this.request = request;
    const { code, epilogue, traced } = request;
    this.files.set(descriptors.stdin, { bytes: Buffer.from(request.stdin), at: 0 });
    this.files.set(descriptors.request, { bytes: Buffer.from(JSON.stringify({ code, epilogue, traced })), at: 0 });
  }

  halt(stop?: Stop): never {
    this.stop ??= stop;
    throw new Halt();
  }

  write(descriptor: number, bytes: Buffer): void {
    if (descriptor === descriptors.report) {
      // A report is the last word: nothing that the program does afterwards can take a refusal back.
      this.report = bytes.toString("utf8", 0, 256 * 1024);
      this.halt();
    }
    const room = this.request.outputBytes - this.#outputBytes;
    this.#outputBytes += bytes.length;
    this.written[descriptor]?.push(Buffer.from(bytes.subarray(0, room)));
    if (bytes.length > room) this.halt("output_limit");
  }

  /** Counts steps, and answers with the signal that is due, or 0. */
  look(): number {
    this.steps += stepsPerLook;
    if (this.steps <= this.request.steps) return 0;
    this.stop ??= "step_limit";
    if (this.#interruptedAt !== undefined) return this.steps > this.#interruptedAt + graceSteps ? this.halt() : 0;
    this.#interruptedAt = this.steps;
    return sigint;
  }

  /** Time passes only when it is looked at, so two runs of one program agree. */
  tick(): number {
    this.#elapsedMs += 0.01;
    return this.#elapsedMs + this.#sleptMs;
  }

  /** `time.sleep` spins on this clock, and so takes no real time. */
  doze(): number {
    this.#sleptMs += 1;
    return this.#sleptMs > this.request.sleepMs ? this.halt("timeout") : this.tick();
  }

  /** The same bytes in every run. */
  randomByte(): number {
    this.#chance = (this.#chance * 48_271) % 0x7fff_ffff;
    return this.#chance & 0xff;
  }
}
