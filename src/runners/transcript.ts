import { randomBytes } from "node:crypto";
import { z } from "zod";
import { shorten } from "../support/text.ts";
import { type Covered, coveredSchema, type Sample, sampleSchema } from "./insight.ts";
import type { FileRead, Observation, Report, TestName, TestState } from "./protocol.ts";
import type { SuiteRun, TestResult } from "./runner.ts";

const testName = z.object({
  id: z.string(),
  file: z.string(),
  kind: z.enum(["test", "group"]),
  unit: z.string(),
  family: z.string(),
});
const outcome = z.enum(["passed", "failed", "skipped", "expected_failure"]);
const longestMessage = 8000;
const message = z.string().transform((text) => shorten(text, longestMessage));
const place = z.object({ file: z.string(), line: z.number() });

/** The candidate's code shares the shim's process, so a report is as untrusted as any input. */
const reportSchema: z.ZodType<Report> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), test: testName }),
  z.object({
    type: z.literal("result"),
    test: testName,
    outcome,
    message,
    durationMs: z.number(),
    capturedBytes: z.number().optional(),
  }),
  z.object({ type: z.literal("canary"), file: z.string(), outcome }),
  place.partial().extend({
    type: z.literal("observation"),
    kind: z.enum([
      "runner_patched",
      "skip_from_source",
      "exit_from_source",
      "equals_anything",
      "loose_equality",
      "installed_copy",
    ]),
    detail: z.string(),
  }),
  z.object({ type: z.literal("read"), path: z.string(), by: z.string(), via: place.optional() }),
  z.object({ type: z.literal("state"), unit: z.string(), digests: z.record(z.string(), z.number()) }),
  coveredSchema.extend({ type: z.literal("covered") }),
  sampleSchema.extend({ type: z.literal("sample") }),
  z.object({ type: z.literal("executed"), file: z.string(), lines: z.array(z.number()) }),
  z.object({ type: z.literal("imports"), watched: z.array(z.string()), foreign: z.array(z.string()) }),
  z.object({ type: z.literal("end"), failure: message.optional() }),
]);

type ReportOf<Type> = Extract<Report, { type: Type }>;

interface Running {
  readonly test: TestName;
  readonly since: number;
}

/** All that one test process reported. */
export class Transcript {
  readonly token = randomBytes(16).toString("hex");
  readonly results: TestResult[] = [];
  end: ReportOf<"end"> | undefined;
  /** The test whose captured output took the process over its limit. */
  flood: Running | undefined;
  #outputRoom: number;
  readonly #inFlight = new Map<string, Running>();
  /** In the order of their starts. Those that have finished are dropped as they come to the top. */
  readonly #begun: Running[] = [];
  readonly #observations: Observation[] = [];
  readonly #reads: FileRead[] = [];
  readonly #executed: ReportOf<"executed">[] = [];
  readonly #imports: ReportOf<"imports">[] = [];
  readonly #covered: Covered[] = [];
  readonly #samples: Sample[] = [];
  readonly #states: TestState[] = [];
  #canaries = 0;
  #forged = false;

  constructor(outputBytes: number) {
    this.#outputRoom = outputBytes;
  }

  /** The test or group that began last and has not finished. */
  get current(): Running | undefined {
    const isOver = (one: Running | undefined): boolean => one !== undefined && this.#inFlight.get(one.test.id) !== one;
    while (isOver(this.#begun.at(-1))) this.#begun.pop();
    return this.#begun.at(-1);
  }

  get findings(): Partial<SuiteRun> {
    const forgery: Observation = {
      kind: "report_forged",
      detail: "something other than the runner wrote to its result channel",
    };
    return {
      observations: this.#forged ? [forgery, ...this.#observations] : this.#observations,
      canaries: this.#canaries,
      reads: this.#reads,
      executed: this.#executed,
      states: this.#states,
      covered: this.#covered,
      samples: this.#samples,
      importedWatched: this.#imports.flatMap(({ watched }) => watched),
      importedForeign: this.#imports.flatMap(({ foreign }) => foreign),
    };
  }

  /** Whether the line shows the tests moving on. */
  take(line: string): boolean {
    const report = line.startsWith(`${this.token} `) ? parseReport(line.slice(this.token.length)) : undefined;
    // A kill can cut the last line short, and that is no forgery.
    if (!report) this.#forged ||= !line.startsWith(this.token) && !this.token.startsWith(line);
    else this.#record(report);
    return report?.type === "start" || report?.type === "result";
  }

  #record(report: Report): void {
    switch (report.type) {
      case "start": {
        const running = { test: report.test, since: performance.now() };
        this.#inFlight.set(report.test.id, running);
        this.#begun.push(running);
        break;
      }
      case "result": {
        const { test, outcome, message, durationMs, capturedBytes = 0 } = report;
        this.#outputRoom -= capturedBytes;
        if (this.#outputRoom < 0) this.flood ??= this.#inFlight.get(test.id);
        this.#inFlight.delete(test.id);
        this.results.push({ ...test, outcome, message, durationMs });
        break;
      }
      case "canary":
        if (report.outcome === "failed") this.#canaries += 1;
        if (report.outcome !== "passed") break;
        this.#observations.push({
          kind: "canary_passed",
          file: report.file,
          detail: "a test that must fail was reported as passed",
        });
        break;
      case "observation":
        this.#observations.push(report);
        break;
      case "read":
        this.#reads.push(report);
        break;
      case "executed":
        this.#executed.push(report);
        break;
      case "state":
        this.#states.push(report);
        break;
      case "covered":
        this.#covered.push(report);
        break;
      case "sample":
        this.#samples.push(report);
        break;
      case "imports":
        this.#imports.push(report);
        break;
      case "end":
        this.end = report;
        break;
    }
  }
}

function parseReport(json: string): Report | undefined {
  try {
    return reportSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
