import { hunksOf, withoutHunk } from "../../patch/hunks.ts";
import { isCode } from "../../syntax/parse.ts";
import { type ProbeResult, type Subject, turnedRed } from "./subject.ts";

const mostHunks = 6;

/** Names the hunks that the fix does not need, for the person who reviews it. It decides nothing. */
export async function hunksProbe(subject: Subject): Promise<ProbeResult> {
  const hunks = subject.source
    .filter(({ path }) => isCode(path))
    .flatMap((change) => hunksOf(change).map((hunk) => ({ change, hunk })));
  // Undoing the fix for a hang would bring the hang back, once for each hunk.
  const undoesHang = [...subject.controlResults.values()].some(({ interruption }) => interruption);
  const tried = hunks.length > 1 && !undoesHang ? hunks.slice(0, mostHunks) : [];
  // Half a fix often loops for ever, and a mere note is not worth the full wait.
  const timeoutMs =
    1000 + 2 * subject.wholeRun.executions.reduce((most, { durationMs }) => Math.max(most, durationMs), 0);
  const durationsMs = new Map(subject.green.map(({ id, durationMs }) => [id, durationMs]));
  const patienceFor = (id: string): number => 500 + 10 * (durationsMs.get(id) ?? Infinity);
  const notes = await Promise.all(
    tried.map(async ({ change, hunk }) => {
      const run = await subject.run(subject.patched.with([withoutHunk(change, hunk)]), {
        selection: subject.baseline.select(subject.green),
        watched: {},
        timeoutMs,
        patienceFor,
      });
      return turnedRed(subject, run).length === 0
        ? [`The tests that turned green do not need the change at ${change.path}:${hunk.newStart}.`]
        : [];
    }),
  );
  const untried =
    tried.length > 0 && hunks.length > tried.length
      ? [`Only the first ${mostHunks} of ${hunks.length} hunks were tried.`]
      : [];
  return { probe: "hunks", runs: tried.length, reasons: [], notes: [...notes.flat(), ...untried] };
}
