import { Bundle } from "../evidence/bundle.ts";
import type { Reason } from "../referee/reasons.ts";
import { failingIn, hear, type Reproduced, reproduce } from "../referee/snippet/judge.ts";
import { SnippetRuntime } from "../runners/snippet/runtime.ts";
import { enter } from "../search/candidate.ts";
import { outOfTime } from "../search/court.ts";
import { SetupError } from "../support/errors.ts";
import { type Context, defineOperation, type Operation } from "./operation.ts";
import { type PinnedSnippet, pinSnippet, type Source } from "./snippet/pin.ts";
import { SnippetRun } from "./snippet/run.ts";
import {
  runtimeOptions,
  type SnippetRequest,
  type SnippetResult,
  snippetOptions,
  snippetResultSchema,
} from "./snippet/schemas.ts";
import { reasonFor } from "./stopped.ts";

export { type RuntimeSettings, SnippetRuntime } from "../runners/snippet/runtime.ts";
export { type SnippetResult, snippetInput, snippetResultSchema } from "./snippet/schemas.ts";

/** Judges a fix to a Python snippet or notebook, or looks for one. It starts an interpreter, and ends it. */
export const snippet = defineOperation(
  snippetOptions.extend(runtimeOptions.shape),
  snippetResultSchema,
  async ({ sandbox, oneAtATime, timeout, ...request }, context) => {
    const [requireSandbox, skipSandbox] = [sandbox === "bubblewrap", sandbox === "none"];
    const runtime = new SnippetRuntime({ oneAtATime, requireSandbox, skipSandbox, timeoutSeconds: timeout });
    try {
      return await rescue(request, context, runtime, () => runtime.close());
    } finally {
      await runtime.close();
    }
  },
);

/** The same operation on a runtime that stays warm between calls. Whoever opened the runtime closes it. */
export function snippetOn(runtime: SnippetRuntime): Operation<typeof snippetOptions, typeof snippetResultSchema> {
  return defineOperation(snippetOptions, snippetResultSchema, (request, context) =>
    runtime.admit(() => rescue(request, context, runtime, async () => true)),
  );
}

async function rescue(
  request: SnippetRequest,
  context: Context,
  runtime: SnippetRuntime,
  cleanUp: () => Promise<boolean>,
): Promise<SnippetResult> {
  const run = new SnippetRun(request, context, runtime, new Bundle(request.out, undefined, context.runsFolder));
  const reasons = await travel(run, runtime)
    .then((found) => {
      // Whoever cancels must not find a fix applied, however late they did so.
      context.signal?.throwIfAborted();
      return found;
    })
    .catch((error: unknown) => {
      const isLate = run.base && run.deadline.aborted && !context.signal?.aborted;
      return [isLate ? outOfTime : reasonFor(error, run.deadline, context)];
    });
  return await run.record(reasons, await cleanUp());
}

async function travel(run: SnippetRun, runtime: SnippetRuntime): Promise<readonly Reason[]> {
  const { request } = run;
  const pinned = pinSnippet(request);
  run.pinned = pinned;
  const { candidate } = pinned;
  const namesSource = request.provider ?? request.agent ?? request.baseUrl ?? request.modelCmd ?? request.proposals;
  if (candidate && namesSource)
    throw new SetupError(
      "usage_error",
      "A candidate is given, so no proposer would be asked. Leave one of the two out.",
    );
  if (candidate) return await judgeGiven(run, await reproduceOn(runtime, run, pinned), pinned.original, candidate);
  const { prepareRepair } = await import("./snippet/repair.ts");
  const repair = await prepareRepair(run, pinned.original, runtime);
  return await repair(await reproduceOn(runtime, run, pinned));
}

async function reproduceOn(
  runtime: SnippetRuntime,
  run: SnippetRun,
  { original, cases }: PinnedSnippet,
): Promise<Reproduced> {
  run.isolation = await runtime.warm();
  run.emit({ type: "reproducing", runner: "Pyodide", sandbox: run.isolation.sandbox });
  if (run.isolation.sandbox === "none")
    run.notes.push("Pyodide's process was confined by Node's permission model alone.");
  if (original.notebook?.skipsMagics)
    run.notes.push("The notebook's magics and shell lines were not run, and are kept.");
  const base = await reproduce(original.program, cases, run.execute);
  const ofJupyter = /^name '(display|get_ipython)' is not|^'await' outside/;
  const lack = original.notebook && base.before.find(({ error }) => ofJupyter.test(error?.message ?? ""))?.error;
  if (lack)
    throw new SetupError(
      "base_cannot_run",
      `The notebook needs Jupyter itself (${lack.message}). Use print() and plain calls.`,
    );
  run.base = base;
  const failing = failingIn(base).length;
  run.emit({ type: "reproduced", failing, passing: cases.length - failing, setAside: 0 });
  if (base.before.some(({ stop }) => stop))
    run.notes.push("The original was stopped at a limit. With more room it might have finished.");
  const reported = run.request.reported_error?.match(/\b[A-Z]\w*(Error|Exception)\b/g)?.at(-1);
  if (reported && !base.before.some(({ error }) => error?.type === reported))
    run.notes.push(`The reported ${reported} came in no case, so nothing here shows that it is fixed.`);
  return base;
}

async function judgeGiven(
  run: SnippetRun,
  base: Reproduced,
  original: Source,
  given: Source,
): Promise<readonly Reason[]> {
  run.emit({ type: "step_started", index: 0, step: "public_tests" });
  const { ruling, after } = await hear(base, given.program, run.execute);
  const candidate = { ...enter({ changes: original.changesTo(given.script) }, 0, 1, ""), ruling };
  run.candidates = [candidate];
  run.focus = { candidate, after, text: (given.notebook ? undefined : original.with(given.script)) ?? given.text };
  run.emit({ type: "judged", candidate });
  return ruling.reasons;
}
