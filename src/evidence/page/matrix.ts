import { mostInFull } from "../../search/candidate.ts";
import { unique } from "../../support/collections.ts";
import type { RunPage, Tally, TestRow, TestState } from "./schema.ts";
import type { StoredCandidate, StoredEvidence } from "./stored.ts";

const mostRows = 200;

/** After one of these, a test that the evidence does not list may never have run. */
const interruptions = /^(timeout|global_timeout|runner_crashed|cancelled|\w+_limit)$/;

interface Seen {
  readonly state: TestState;
  readonly message?: string;
}

interface Column {
  readonly listed: ReadonlyMap<string, Seen>;
  /** The evidence leaves out a loser's tests that simply went on passing. This says that no others are left out. */
  readonly isComplete: boolean;
}

/** Each test on the base and with each of `candidates`. */
export function matrixOf(
  evidence: StoredEvidence,
  candidates: readonly StoredCandidate[],
  focus: StoredCandidate | undefined,
): Pick<RunPage, "tests" | "tests_total" | "tally"> {
  const open = rowsOf(evidence, candidates, focus, false);
  const rows = [...open, ...rowsOf(evidence, candidates, focus, true)];
  const after = open.map((row) => (focus && row.after[candidates.indexOf(focus)]) ?? "unknown");
  return {
    tests: rows.toSorted((a, b) => Number(b.telling) - Number(a.telling)).slice(0, mostRows),
    tests_total: rows.length,
    tally: evidence.base && {
      before: tallyOf(evidence.base.tests.map(({ outcome }) => outcome)),
      after: after.some((state) => state !== "unknown") ? tallyOf(after) : null,
    },
  };
}

function rowsOf(
  evidence: StoredEvidence,
  candidates: readonly StoredCandidate[],
  focus: StoredCandidate | undefined,
  sealed: boolean,
): TestRow[] {
  const tests = (sealed ? evidence.sealed?.base : evidence.base)?.tests ?? [];
  const base = new Map(tests.map(({ id, outcome, message }): [string, Seen] => [id, { state: outcome, message }]));
  // The tests that a patch adds have their "before" from a run over the base's source.
  const control = seenIn(sealed ? [] : [focus?.runs.unpatched]);
  const columns = candidates.map((candidate) => columnOf(candidate, candidate === focus, sealed));
  const inFocus = focus && columns[candidates.indexOf(focus)];
  const setAside = new Map(evidence.set_aside.map(({ test, cause }) => [test, cause]));
  return unique([...base.keys(), ...columns.flatMap(({ listed }) => [...listed.keys()])]).map((test) => {
    const { state: before, message }: Seen = base.get(test) ?? control.get(test) ?? { state: "absent" };
    const unlisted = base.get(test)?.state === "passed" ? "passed" : "unknown";
    const after = columns.map(
      ({ listed, isComplete }) => listed.get(test)?.state ?? (isComplete ? unlisted : "unknown"),
    );
    return {
      ...{ test, sealed, before, after },
      telling: before === "failed" || after.some((state) => state !== before && state !== "unknown"),
      set_aside: (!sealed && setAside.get(test)) || null,
      before_message: message ?? null,
      after_message: inFocus?.listed.get(test)?.message ?? null,
    };
  });
}

function columnOf({ runs, reasons, index, verdict }: StoredCandidate, inFocus: boolean, sealed: boolean): Column {
  // The base's form of a test does the judging, so its result stands over that of the patch's form.
  const listed = seenIn(sealed ? [runs.sealed] : [runs.partial, runs.whole, runs.judged]);
  const isAbridged = index >= mostInFull && verdict === "rejected";
  // No reason says how the sealed tests failed.
  const mayBeCut = reasons.some(({ code }) => (sealed ? code === "sealed_test_failed" : interruptions.test(code)));
  const ranInFull = (sealed ? runs.sealed : runs.judged) !== undefined;
  return { listed, isComplete: ranInFull && !inFocus && !isAbridged && !mayBeCut };
}

function seenIn(runs: readonly StoredCandidate["runs"]["judged"][]): Map<string, Seen> {
  const tests = runs.flatMap((run) => run?.tests ?? []);
  return new Map(tests.map(({ id, after, message }) => [id, { state: after, message }]));
}

function tallyOf(states: readonly TestState[]): Tally {
  const [passed = 0, failed = 0, absent = 0] = ["passed", "failed", "absent"].map(
    (wanted) => states.filter((state) => state === wanted).length,
  );
  return { passed, failed, other: states.length - passed - failed - absent };
}
