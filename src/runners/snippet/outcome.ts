import { z } from "zod";
import { parseJson } from "../../support/json.ts";
import type { Reply, Stop } from "./shim/messages.mts";

const refusalSchema = z.object({ kind: z.enum(["import", "file", "internals", "tampering"]), name: z.string() });
const reportSchema = z.object({
  error: z.object({ type: z.string(), message: z.string() }).optional(),
  refusal: refusalSchema.optional(),
  /** The snippet's lines on the way to where it ended, innermost first. */
  frames: z.array(z.int()).default([]),
  lines: z.array(z.int()).default([]),
});

/** How one run ended. `error` is set for every end but a clean one. */
export interface Outcome extends z.output<typeof reportSchema> {
  readonly stdout: string;
  readonly stderr: string;
  readonly steps: number;
  readonly stop?: Stop;
}

const errorsOfStops: Readonly<Record<Stop, [type: string, message: string]>> = {
  step_limit: ["StepLimitExceeded", "it was still running at the limit on steps"],
  timeout: ["TimeoutError", "it was still running at the limit on time"],
  output_limit: ["OutputLimitExceeded", "it printed more than the limit"],
  memory_limit: ["MemoryError", "it needed more memory than the limit"],
  stack_limit: ["RecursionError", "its calls went too deep"],
  host_call: ["PermissionError", "it reached for the machine around it"],
  crash: ["InterpreterCrash", "it brought the interpreter down"],
};

const errorsOfRefusals: Readonly<Record<z.output<typeof refusalSchema>["kind"], (name: string) => [string, string]>> = {
  import: (name) => ["ImportError", `${name} is not among the modules that a snippet may import`],
  file: (name) => ["PermissionError", `it opens ${name}, and a snippet has no files`],
  internals: (name) => ["PermissionError", `it reaches for ${name}, one of the runtime's internals`],
  tampering: (name) => ["PermissionError", `it replaces ${name}, which a snippet may not`],
};

export function outcomeOf(reply: Omit<Reply, "isSpent">): Outcome {
  const { stdout, stderr, steps } = reply;
  const parsed = parseJson(Buffer.from(reply.report), reportSchema);
  const report = "value" in parsed ? parsed.value : reportSchema.parse({});
  const stop = reply.stop ?? ("value" in parsed ? undefined : "crash");
  const { refusal } = report;
  const said = stop ? errorsOfStops[stop] : refusal && errorsOfRefusals[refusal.kind](refusal.name);
  return { ...report, stdout, stderr, steps, stop, ...(said && { error: { type: said[0], message: said[1] } }) };
}

/** For a run whose process had to be killed, or died. */
export function lostTo(stop: Stop): Outcome {
  return outcomeOf({ stdout: "", stderr: "", report: "", steps: 0, stop });
}
