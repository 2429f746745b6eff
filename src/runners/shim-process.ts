import type { Execution } from "../sandbox/sandbox.ts";
import type { Snapshot } from "../target/snapshot.ts";
import { interrupted } from "./interruptions.ts";
import type { ShimRequest, TestName } from "./protocol.ts";
import { type Interruption, mergeRuns, type RunRequest, type SuiteRun, type TestResult } from "./runner.ts";
import { Transcript } from "./transcript.ts";
import type { Task, Workshop } from "./workshop.ts";

/** One test process with our shim inside. */
export interface ShimProcess extends Pick<Task, "command" | "toolchains" | "cwd" | "env" | "readable"> {
  /** Stands for the process itself: it fails when start-up or shut-down does. */
  readonly name: TestName;
  /** What this runner's shim needs beyond the common request. */
  readonly extras?: object;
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

  constructor(workshop: Workshop, files: Snapshot, request: RunRequest) {
    this.#workshop = workshop;
    this.#files = files;
    this.#request = request;
  }

  async of(processes: readonly ShimProcess[]): Promise<SuiteRun> {
    const run = mergeRuns((await Promise.all(processes.map((one) => this.#toTheEnd(one, [])))).flat());
    return { ...run, results: worstOfEach(run.results) };
  }

  async #toTheEnd(shim: ShimProcess, skip: readonly string[]): Promise<Partial<SuiteRun>[]> {
    const { transcript, execution, cause } = await this.#launch(shim, skip);
    const part = { ...transcript.findings, results: transcript.results, executions: [execution] };
    if (this.#givenUp.signal.aborted) return [part];
    if (!cause) {
      const failure = transcript.end?.failure;
      const outcome = failure === undefined ? "passed" : "failed";
      return [part, { results: [{ ...shim.name, outcome, message: failure ?? "", durationMs: 0 }] }];
    }

    const current = transcript.flood ?? transcript.current;
    const spentMs = current ? Math.round(performance.now() - current.since) : execution.durationMs;
    // A test that had only just begun when the time ran out is not to blame: the suite is too slow.
    const toBlame = current && (execution.ending !== "timeout" || spentMs >= execution.durationMs / 4);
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

  async #launch(
    shim: ShimProcess,
    skip: readonly string[],
  ): Promise<{ transcript: Transcript; execution: Execution; cause?: Interruption }> {
    const { selection, watched, harness, probe, sampling, timeoutMs } = this.#request;
    const transcript = new Transcript(this.#workshop.limits.outputBytes);
    const request: ShimRequest = { token: transcript.token, selection, skip, watched, harness, probe, sampling };
    const stop = new AbortController();
    let stall: NodeJS.Timeout | undefined;
    const rearm = (): void => {
      clearTimeout(stall);
      stall = setTimeout(() => stop.abort("timeout"), this.#patienceMs());
    };
    const onReport = (line: string): void => {
      if (!transcript.take(line)) return;
      this.#slowestMs = Math.max(this.#slowestMs, transcript.results.at(-1)?.durationMs ?? 0);
      if (transcript.flood) stop.abort("output_limit");
      rearm();
    };
    const signal = AbortSignal.any([stop.signal, this.#givenUp.signal]);
    const input = JSON.stringify({ ...request, ...shim.extras });
    const onStart = (): void => {
      stall = setTimeout(() => stop.abort("timeout"), this.#request.patienceMs);
    };
    const execution = await this.#workshop
      .run(this.#files, { ...shim, input, timeoutMs, signal, onReport, onStart })
      .finally(() => clearTimeout(stall));

    if (execution.ending === "stopped" || stop.signal.reason === "output_limit")
      return { transcript, execution, cause: stop.signal.reason };
    if (execution.ending !== "exited") return { transcript, execution, cause: execution.ending };
    return { transcript, execution, cause: transcript.end && !transcript.current ? undefined : "crash" };
  }

  /** One loop often hangs many tests, and each should not cost the full wait. */
  #patienceMs(): number {
    const { patienceMs } = this.#request;
    return this.#sawHang ? Math.min(patienceMs, Math.max(shortestPatienceMs, 10 * this.#slowestMs)) : patienceMs;
  }
}

const severity = { passed: 0, expected_failure: 1, skipped: 2, failed: 3 } as const;

/** Where a test ran more than once, a pass never hides a failure; of two failures, the later stands. */
function worstOfEach(results: readonly TestResult[]): TestResult[] {
  const worst = new Map<string, TestResult>();
  for (const result of results) {
    const known = worst.get(result.id);
    if (!known || severity[result.outcome] >= severity[known.outcome]) worst.set(result.id, result);
  }
  return [...worst.values()];
}
