import type { Execution } from "../sandbox/sandbox.ts";
import type { Snapshot } from "../target/snapshot.ts";
import { Clock } from "./clock.ts";
import { interrupted } from "./interruptions.ts";
import type { ShimRequest, TestName } from "./protocol.ts";
import {
  type Interruption,
  mergeRuns,
  type RunRequest,
  type SuiteRun,
  type TestResult,
  worstOfEach,
} from "./runner.ts";
import type { Standby } from "./standby.ts";
import type { Task } from "./task.ts";
import { Transcript } from "./transcript.ts";
import type { Workshop } from "./workshop.ts";

/** One test process with our shim inside. */
export interface ShimProcess
  extends Pick<Task, "command" | "toolchains" | "cwd" | "env" | "readable" | "overlay" | "harvest" | "mounts"> {
  /** Stands for the process itself: it fails when start-up or shut-down does. */
  readonly name: TestName;
  /** What this runner's shim needs beyond the common request. */
  readonly extras?: object;
  /** For a shim that cannot read JSON. */
  readonly encode?: (request: ShimRequest) => string;
  readonly standby?: Standby;
}

interface Launched {
  readonly transcript: Transcript;
  readonly execution: Execution;
  readonly cause?: Interruption;
  readonly isOvertime: boolean;
}

const shortestPatienceMs = 3000;

/** One run of a suite. A test that hangs or crashes its process fails alone: a new process takes the rest. */
export class ShimRun {
  readonly #workshop: Workshop;
  readonly #files: Snapshot;
  readonly #request: RunRequest;
  readonly #givenUp = new AbortController();
  #slowestMs = 0;
  #sawHang = false;
  #stoppedAt: TestResult | undefined;

  constructor(workshop: Workshop, files: Snapshot, request: RunRequest) {
    this.#workshop = workshop;
    this.#files = files;
    this.#request = request;
  }

  async of(processes: readonly ShimProcess[]): Promise<SuiteRun> {
    const run = mergeRuns((await Promise.all(processes.map((one) => this.#toTheEnd(one, [])))).flat());
    return { ...run, results: worstOfEach(run.results), stoppedAt: this.#stoppedAt };
  }

  async #toTheEnd(shim: ShimProcess, skip: readonly string[]): Promise<Partial<SuiteRun>[]> {
    const launched = await this.#launch(shim, skip, this.#request.warm ? shim.standby : undefined);
    if (!launched) return [];
    const { transcript, execution, cause, isOvertime } = launched;
    const part = { ...transcript.findings, results: transcript.results, executions: [execution] };
    if (cause === "disk_limit" && this.#stoppedAt && transcript.results.includes(this.#stoppedAt)) {
      // Its own word for that is "no space left on device", which would send the user to look at the wrong disk.
      const greedy = interrupted(this.#stoppedAt, cause, this.#stoppedAt.durationMs, execution, this.#workshop.limits);
      this.#stoppedAt = greedy;
      return [part, { results: [greedy], cutShortBy: greedy }];
    }
    if (this.#isOver) return [part];
    if (!cause) {
      const failure = transcript.end?.failure;
      const outcome = failure === undefined ? "passed" : "failed";
      return [part, { results: [{ ...shim.name, outcome, message: failure ?? "", durationMs: 0 }] }];
    }

    const current = transcript.flood ?? transcript.current;
    const spentMs = current ? Math.round(performance.now() - current.since) : execution.durationMs;
    // A test that had only just begun when the time ran out is not to blame: the suite is too slow.
    const toBlame = current && (!isOvertime || spentMs >= execution.durationMs / 4);
    const [test, durationMs] = toBlame ? [current.test, spentMs] : [shim.name, execution.durationMs];
    const culprit = interrupted(test, cause, durationMs, execution, this.#workshop.limits);
    this.#sawHang ||= cause === "timeout";
    if (!this.#request.survives(culprit.id) || (current && !toBlame) || skip.includes(culprit.id)) {
      this.#givenUp.abort();
      return [part, { results: [culprit], cutShortBy: culprit }];
    }
    const done = transcript.results.filter(({ id, kind, unit }) => kind === "test" && id === unit).map(({ id }) => id);
    const rest = toBlame ? await this.#toTheEnd(shim, [...skip, ...done, culprit.id]) : [];
    return [part, { results: [culprit] }, ...rest];
  }

  /** `undefined` where the run was over before this process had its turn. */
  async #launch(shim: ShimProcess, skip: readonly string[], standby?: Standby): Promise<Launched | undefined> {
    const { selection, watched, harness, probe, sampling, glance, timeoutMs, retimed } = this.#request;
    const transcript = new Transcript(this.#workshop.limits.outputBytes);
    const { token } = transcript;
    const request: ShimRequest = { token, selection, skip, watched, harness, probe, sampling, glance, ...shim.extras };
    const stop = new AbortController();
    const clock = new Clock(this.#request, () => stop.abort("timeout"));
    void retimed?.then((timing) => clock.retime(timing));
    const onReport = (line: string): void => {
      if (!transcript.take(line)) return;
      this.#follow(transcript.results.at(-1));
      if (transcript.flood) stop.abort("output_limit");
      clock.hear(this.#patienceMs(transcript.current?.test));
    };
    const signal = AbortSignal.any([stop.signal, this.#givenUp.signal, this.#request.signal ?? []].flat());
    const launch = { timeoutMs, signal, onReport, onStart: () => clock.start() };
    const execution = await (standby
      ? standby.run(this.#files, request, launch)
      : this.#workshop.inTurn(async () =>
          this.#isOver
            ? undefined
            : await this.#workshop.runAtOnce(this.#files, {
                ...shim,
                ...launch,
                input: (shim.encode ?? JSON.stringify)(request),
              }),
        )
    ).finally(() => clock.stop());
    // A process that was started ahead, and ended by itself before a word, says nothing about the candidate.
    const isStillborn =
      standby &&
      execution?.ending === "exited" &&
      !transcript.end &&
      !transcript.current &&
      transcript.results.length === 0;
    if (!execution || isStillborn) return standby && (await this.#launch(shim, skip));

    const found = { transcript, execution, isOvertime: clock.isOvertime || execution.ending === "timeout" };
    if (execution.ending === "output_limit" || stop.signal.reason === "output_limit") {
      // What the runner had captured dies with it, and the log would show no sign of that.
      const log = `${execution.log}\n[... output past ${this.#workshop.limits.outputBytes} bytes cut ...]\n`;
      return { ...found, execution: { ...execution, log }, cause: "output_limit" };
    }
    if (execution.ending === "stopped") return { ...found, cause: stop.signal.reason };
    if (execution.ending !== "exited") return { ...found, cause: execution.ending };
    return { ...found, cause: transcript.end && !transcript.current ? undefined : "crash" };
  }

  get #isOver(): boolean {
    return this.#givenUp.signal.aborted || this.#request.signal?.aborted === true;
  }

  #follow(latest: TestResult | undefined): void {
    if (!latest) return;
    this.#slowestMs = Math.max(this.#slowestMs, latest.durationMs);
    if (this.#isOver || !this.#request.stopsAt?.(latest)) return;
    this.#stoppedAt = latest;
    this.#givenUp.abort();
  }

  /** One loop often hangs many tests, and each should not cost the full wait. */
  #patienceMs(test: TestName | undefined): number {
    const leastMs =
      test?.kind === "test" ? Math.min(shortestPatienceMs, 500 + this.#request.patienceMs / 20) : shortestPatienceMs;
    const afterHang = this.#sawHang ? Math.max(leastMs, 10 * this.#slowestMs) : Infinity;
    return Math.min(afterHang, (test && this.#request.patienceFor?.(test.id)) ?? Infinity);
  }
}
