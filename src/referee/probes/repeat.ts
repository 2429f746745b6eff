import type { SuiteRun, TestResult } from "../../runners/runner.ts";
import { once, remembered, times } from "../../support/collections.ts";
import { firstLine } from "../../support/text.ts";
import { parseSource } from "../../syntax/parse.ts";
import { affordableRuns, type RunOptions } from "../baseline.ts";
import { type Inventory, inventoryOf, signatureOf, testsByGroup } from "../judge/inventory.ts";
import { reasonsFromObservations } from "../judge/observations.ts";
import type { Reason } from "../reasons.ts";
import { isChance, newStateIn, stateIn } from "./state.ts";
import { type ProbeResult, type Subject, supports } from "./subject.ts";

const mostRuns = 10;
/** A fix that holds three times in four gets through ten runs too often. */
const mostRunsWithChance = 40;
const mostAlone = 5;
const budgetMs = 20_000;

interface Attempt {
  readonly how: string;
  readonly tests: readonly TestResult[];
  readonly options: RunOptions;
}

/** A real fix holds in a fresh process, without the other tests, in another order, and the second time round. */
export async function repeatProbe(subject: Subject, firstRun?: SuiteRun): Promise<ProbeResult> {
  const { green, baseline, patched } = subject;
  const attempt = (how: string, tests: readonly TestResult[], probe?: "again"): Attempt => ({
    how,
    tests,
    options: { selection: baseline.select(tests), probe },
  });
  const together = attempt("in a fresh process", green);
  const first = firstRun ?? (await subject.run(patched, together.options));
  const addsChance = subject.code.some(({ nodes }) => nodes.some(isChance));
  const remaining = affordableRuns(first, addsChance ? mostRunsWithChance : mostRuns, budgetMs) - 2;
  const units = [...Map.groupBy(green, ({ unit }) => unit).values()];
  const shares = Math.min(units.length > 1 ? units.length : 0, mostAlone, remaining);
  const attempts = [
    supports(subject, "again") ? attempt("when run twice in one process", green, "again") : together,
    ...times(shares, (share) =>
      attempt("when run without the other tests", units.filter((_, at) => at % shares === share).flat()),
    ),
    ...times(remaining - shares, () => together),
  ];
  const runs = [first, ...(await Promise.all(attempts.map(({ options }) => subject.run(patched, options))))];

  const reasons = runs.flatMap((run) => reasonsFromObservations(run, baseline.run));
  const notes: string[] = [];
  const mended = subject.wholeRun.results.filter(
    ({ id, kind, outcome }) =>
      kind === "group" && outcome === "passed" && subject.controlResults.get(id)?.outcome === "failed",
  );
  const lapses = [together, ...attempts].flatMap((one, at) => lapsesIn(one, runs[at], mended));
  const distinct = new Map(lapses.toReversed().map((one) => [`${one.failure.id} ${one.attempt.how}`, one]));
  const inquiry = reasons.length === 0 ? inquiryInto(subject) : undefined;
  if (inquiry) await baseline.inquire(lapses.map(({ failure }) => failure));
  // The tests of a file that loads only now and then are as flaky as it is.
  const greenUnder = testsByGroup(inventoryOf({ results: green }));
  for (const { id, unit } of mended.filter(({ unit }) => baseline.flaky.has(unit)).flatMap(greenUnder))
    baseline.flaky.add(id).add(unit);
  const fresh = [together, ...attempts].filter((one) => one === together).length;
  const lapsesWhenFresh = Map.groupBy(
    lapses.filter((one) => one.attempt === together),
    ({ failure }) => failure.id,
  );
  for (const lapse of distinct.values()) {
    if (!inquiry || reasons.length > 0) break;
    const comesAndGoes = lapse.attempt === together && (lapsesWhenFresh.get(lapse.failure.id)?.length ?? 0) < fresh;
    const reason = await blame(lapse, comesAndGoes, subject, inquiry);
    if (reason) reasons.push(reason);
    else
      notes.push(
        `${lapse.failure.id} fails ${lapse.attempt.how} for reasons of its own, which counts against no patch.`,
      );
  }
  return { probe: "repeat", runs: runs.length, reasons, notes };
}

interface Lapse {
  readonly attempt: Attempt;
  readonly failure: TestResult;
}

/** `mended`: the groups that the patch gets to load. Where one fails again, its tests have no result at all. */
function lapsesIn(attempt: Attempt, run: SuiteRun | undefined, mended: readonly TestResult[]): Lapse[] {
  const wanted = new Set([...attempt.tests, ...mended].map(({ id }) => id));
  return (run?.results ?? [])
    .filter(({ id, outcome }) => wanted.has(id) && outcome === "failed")
    .map((failure) => ({ attempt, failure }));
}

/** What `blame` has to find out, each thing once however many tests lapse. */
interface Inquiry {
  control(attempt: Attempt): Promise<Inventory>;
  keepsState(testFile: string): Promise<boolean>;
  readonly newState: () => ReturnType<typeof newStateIn>;
}

function inquiryInto(subject: Subject): Inquiry {
  return {
    control: remembered(async ({ options }: Attempt) => inventoryOf(await subject.run(subject.control, options))),
    keepsState: remembered(async (file: string) => {
      const tests = await parseSource(file, subject.patched.text(file));
      return tests !== undefined && stateIn(tests).length > 0;
    }),
    newState: once(() => newStateIn(subject.code)),
  };
}

/** The patch is at fault only where the unpatched source takes the same treatment in its stride. */
async function blame(
  { attempt, failure }: Lapse,
  comesAndGoes: boolean,
  subject: Subject,
  inquiry: Inquiry,
): Promise<Reason | undefined> {
  if (subject.baseline.flaky.has(failure.unit)) return undefined;
  const original = subject.controlResults.get(failure.id);
  const control = original?.interruption ? subject.controlResults : await inquiry.control(attempt);
  const bug = signatureOf(original);
  if (signatureOf(control.get(failure.id)) !== bug) return undefined;

  const isBugAgain = signatureOf(failure) === bug;
  // A second round that fails in a new way is what a right cache does to a test that counts calls.
  const [state] = inquiry
    .newState()
    .filter(({ isCache }) => isBugAgain || !isCache || attempt.options.probe !== "again");
  const said = `${failure.id} passes in the whole suite, but fails ${attempt.how}`;
  const place = { test: failure.id, file: state?.file, line: state?.line };
  const cause = state ? ` ${state.file}:${state.line} depends on earlier calls or on chance.` : "";
  if (state && isBugAgain)
    return { code: "unstable_fix", ...place, message: `${said}, just as it did before the patch.${cause}` };

  // The tests' own state explains a lapse when they are run differently, but not the old bug in one of like runs.
  const isExcused = !(comesAndGoes && isBugAgain) && (await inquiry.keepsState(failure.file));
  if (isExcused || !(state || isBugAgain)) return undefined;
  return { code: "suspect_instability", ...place, message: `${said} (${firstLine(failure.message)}).${cause}` };
}
