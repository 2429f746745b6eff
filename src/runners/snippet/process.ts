import { PassThrough } from "node:stream";
import type { Execution, Sandbox } from "../../sandbox/sandbox.ts";
import { SetupError } from "../../support/errors.ts";
import { realPath, stateFolder } from "../../support/places.ts";
import { lastLines } from "../../support/text.ts";
import { mebibyte } from "../../support/units.ts";
import { lostTo, type Outcome, outcomeOf } from "./outcome.ts";
import { imageFile, pyodideFolder, shimFolder } from "./places.ts";
import type { Reply, Request } from "./shim/messages.mts";

export interface Launch {
  readonly sandbox: Sandbox;
  /** An empty folder. */
  readonly root: string;
  readonly memoryBytes: number;
  /** Compile for a small process and not for speed. */
  readonly isFrugal: boolean;
}

/** For Node itself, beside the interpreter's memory. */
const overheadBytes = 512 * mebibyte;
/** Well within what a sandbox lets one job report. */
const mostReportedBytes = 32 * mebibyte;
const startMs = 60_000;
/** A timer takes no more. */
const foreverMs = 2 ** 31 - 1;

function commandFor({ isFrugal }: Launch): string[] {
  const isStable = process.allowedNodeEnvironmentFlags.has("--permission");
  return [
    realPath(process.execPath),
    isStable ? "--permission" : "--experimental-permission",
    ...[shimFolder, pyodideFolder].map((folder) => `--allow-fs-read=${folder}/*`),
    ...["--no-warnings", "--disallow-code-generation-from-strings", "--wasm-lazy-validation", "--stack-size=6000"],
    ...(isFrugal ? ["--liftoff-only", "--max-semi-space-size=1"] : []),
    ...[`${shimFolder}/main.mjs`, pyodideFolder, imageFile],
  ];
}

/** One confined process, which runs one program at a time. */
export class InterpreterProcess {
  /** Rejects where it could not start. */
  readonly ready: Promise<void>;
  readonly closed: Promise<Execution>;
  readonly #input = new PassThrough();
  readonly #ending = new AbortController();
  #onLine: (line: string) => void;
  #reportedBytes = 0;

  constructor(launch: Launch) {
    const { sandbox, root, memoryBytes } = launch;
    const command = commandFor(launch);
    const greeting = Promise.withResolvers<string>();
    this.#onLine = greeting.resolve;
    this.closed = sandbox
      .run({
        ...{ root, cwd: root, layer: new Map(), command, env: {}, input: this.#input },
        readable: [command[0] ?? "", shimFolder, pyodideFolder],
        concealed: [realPath(stateFolder())],
        limits: {
          ...{ timeoutMs: foreverMs, outputBytes: mebibyte, processes: 4, diskBytes: mebibyte },
          memoryBytes: memoryBytes + overheadBytes,
        },
        signal: this.#ending.signal,
        onReport: (line) => this.#onLine(line),
      })
      .finally(() => this.end());
    this.ready = this.#within(greeting.promise, startMs).then((heard) => {
      if (typeof heard === "string") return;
      throw new SetupError("runner_unavailable", `Pyodide did not start. ${lastLines(heard.log)}`);
    });
    this.ready.catch(() => {});
  }

  get isUsable(): boolean {
    return !this.#ending.signal.aborted;
  }

  async run(request: Request, timeoutMs: number): Promise<Outcome> {
    await this.ready;
    const answer = Promise.withResolvers<string>();
    this.#onLine = answer.resolve;
    this.#input.write(`${Buffer.from(JSON.stringify(request)).toString("base64")}\n`);
    const heard = await this.#within(answer.promise, timeoutMs);
    if (typeof heard !== "string")
      return lostTo(heard.ending === "stopped" ? "timeout" : heard.ending === "memory_limit" ? heard.ending : "crash");
    const reply: Reply = JSON.parse(heard);
    this.#reportedBytes += heard.length;
    if (reply.isSpent || this.#reportedBytes > mostReportedBytes) this.end();
    return outcomeOf(reply);
  }

  end(): void {
    this.#ending.abort();
  }

  /** The line, or how the process ended without it. */
  async #within(line: Promise<string>, limitMs: number): Promise<string | Execution> {
    const timer = setTimeout(() => this.end(), limitMs);
    // Racing `closed` itself would keep every answer alive for as long as the process is.
    const ended = Promise.withResolvers<undefined>();
    const onEnd = (): void => ended.resolve(undefined);
    this.#ending.signal.addEventListener("abort", onEnd);
    try {
      return (this.isUsable ? await Promise.race([line, ended.promise]) : undefined) ?? (await this.closed);
    } finally {
      clearTimeout(timer);
      this.#ending.signal.removeEventListener("abort", onEnd);
    }
  }
}
