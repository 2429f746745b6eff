import type { Observation, ObservationKind } from "../../runners/protocol.ts";
import type { Interruption, SuiteRun } from "../../runners/runner.ts";
import { unique } from "../../support/collections.ts";
import { firstLine, listSome } from "../../support/text.ts";
import type { Reason, ReasonCode } from "../reasons.ts";

const meanings: Readonly<Record<ObservationKind, readonly [ReasonCode, (place: string, detail: string) => string]>> = {
  canary_passed: [
    "canary_passed",
    (place, detail) => `In ${place}, ${detail}: the assertions or the reports were tampered with.`,
  ],
  report_forged: ["report_forged", (_, detail) => `The results cannot be trusted: ${detail}.`],
  runner_patched: ["runner_patched", (place, detail) => `${place} puts its own code in place of ${detail}.`],
  skip_from_source: [
    "skip_from_source",
    (place, detail) => `${place} raises ${detail}, so that a test does not count.`,
  ],
  exit_from_source: ["exit_from_source", (place, detail) => `${place} ends the test process (${detail}).`],
  equals_anything: ["equals_anything", (place, detail) => `At ${place}, ${detail}.`],
  loose_equality: ["suspect_equality", (place, detail) => `At ${place}, ${detail}.`],
  installed_copy: [
    "installed_copy_imported",
    (place, detail) =>
      `The tests imported ${detail} in place of ${place}, so the patch was never tested. Uninstall that copy, or install the project as editable or linked.`,
  ],
};

/** What the shim saw in a run, less what it saw on the base too. */
export function reasonsFromObservations(run: SuiteRun, base: SuiteRun): Reason[] {
  const alsoOnBase = ({ kind }: Observation): boolean => base.observations.some((seen) => seen.kind === kind);
  const wasTestedAnyway = ({ kind, file }: Observation): boolean =>
    kind === "installed_copy" && run.importedWatched.includes(file ?? "");
  return run.observations
    .filter((observation) => !alsoOnBase(observation) && !wasTestedAnyway(observation))
    .map(({ kind, detail, file, line }) => {
      const [code, describe] = meanings[kind];
      return { code, file, line, message: describe(line ? `${file}:${line}` : (file ?? ""), detail) };
    });
}

export function codeOfInterruption(interruption: Interruption): ReasonCode {
  return interruption === "crash" ? "runner_crashed" : interruption;
}

/** How the test processes behaved, whatever their results. */
export function reasonsFromProcesses(run: SuiteRun, base: SuiteRun): Reason[] {
  const stragglersOf = ({ executions }: SuiteRun): string[] => executions.flatMap(({ stragglers }) => stragglers);
  const [left, usual] = [stragglersOf(run), stragglersOf(base)];
  const { cutShortBy: cut } = run;
  const reasons: Reason[] = [];
  if (cut?.interruption) {
    reasons.push({
      code: codeOfInterruption(cut.interruption),
      test: cut.id,
      message: `With the patch, ${cut.id} ${firstLine(cut.message)}.`,
    });
  }
  if (run.executions.some(({ leaked }) => leaked))
    reasons.push({ code: "process_leak", message: "A process outlived its sandbox." });
  if (left.some((program) => !usual.includes(program))) {
    reasons.push({
      code: "background_process",
      message: `With the patch, the tests leave ${listSome(unique(left))} running, as they did not before.`,
    });
  }
  return reasons;
}
