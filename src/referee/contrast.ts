import type { FileChange } from "../patch/change.ts";
import { hunksOf } from "../patch/hunks.ts";
import { type Answer, type Call, callSchema, type Sample, type Sampling } from "../runners/insight.ts";
import type { Selection } from "../runners/protocol.ts";
import { inTurn, unique } from "../support/collections.ts";
import { type Language, languageOf } from "../syntax/parse.ts";
import { type Difference, differenceIn, type Question } from "./contrast/comparison.ts";
import { type Edits, editsIn, type Prepared, prepare } from "./contrast/edits.ts";
import { renderCall } from "./contrast/rendering.ts";
import { variationsOf } from "./contrast/variations.ts";
import { coverageOf, type TestCoverage } from "./coverage.ts";
import type { Referee } from "./referee.ts";

export interface Disagreement {
  /** As source text. */
  readonly call: string;
  /** In the order of the candidates. */
  readonly answers: [string, string];
}

const mostTargets = 10;
const mostPassingTests = 4;
const mostTestFiles = 2;
const mostFilesOnTheWay = 20;
const mostSeeds = 24;
const mostQuestions = 800;
const mostSuspects = 12;
const trialMs = 100;
/** Long enough that a busy machine is not taken for a loop. */
const confirmationMs = 400;
const runMs = 15_000;

/**
 * An input on which two fixes, which both pass the tests, answer differently. One run sees how the tests call the
 * edited code, one for each fix tries variations of those calls, and a second for each confirms any difference.
 */
export async function findDisagreement(
  referee: Referee,
  a: readonly FileChange[],
  b: readonly FileChange[],
): Promise<Disagreement | undefined> {
  const { baseline, harness, brief } = referee;
  const edits = await editsIn([...a, ...b]);
  const language = edits.paths.map(languageOf).find(Boolean);
  const tests = language ? await testsThatReach(referee, [...a, ...b]) : [];
  if (!language || tests.length === 0) return undefined;

  const onTheWay = unique(tests.flatMap(({ lines }) => [...lines.keys()])).slice(0, mostFilesOnTheWay);
  const first = await prepare(brief.base.with(a), edits, onTheWay);
  const second = await prepare(brief.base.with(b), edits, onTheWay);
  const sample = async ({ files, edited }: Prepared, sampling: Sampling = {}): Promise<readonly Sample[]> => {
    const run = await baseline.runOn(files, {
      probe: "sampled",
      sampling: { ...sampling, edited },
      selection: selectionOf(referee, tests),
      harness: [...harness.files()].filter(languageOf),
      timeoutMs: runMs,
      survives: () => false,
    });
    return run.samples;
  };
  const ask = async (questions: readonly Question[], limitMs: number): Promise<Difference[]> => {
    if (questions.length === 0) return [];
    const sampling = { trials: trialsFor(questions), trialMs: limitMs };
    const [ofFirst, ofSecond] = await Promise.all([sample(first, sampling), sample(second, sampling)]);
    return differencesIn(questions, steadyAnswers(ofFirst), steadyAnswers(ofSecond), language);
  };

  const suspects = await ask(questionsFrom(await sample(first), edits, language), trialMs);
  const likeliest = suspects.slice(0, mostSuspects).map(({ question }) => question);
  // Asked twice, and in another order, an answer that hangs on chance or on earlier calls gives itself away.
  const confirmed = await ask([...likeliest.toReversed(), ...likeliest], confirmationMs);
  const found = confirmed.find(({ question, answers }) =>
    suspects.some((suspect) => suspect.question === question && suspect.answers.join() === answers.join()),
  );
  return found && { call: found.question.text, answers: found.answers };
}

/** Those that the fixes turn green, and a few more that run the edited lines. */
async function testsThatReach(referee: Referee, changes: readonly FileChange[]): Promise<TestCoverage[]> {
  const { tests } = await coverageOf(referee.baseline, referee.harness);
  const targets = new Set(referee.targets.map(({ id }) => id));
  const changed = changes.flatMap((change) => hunksOf(change).map(({ oldStart }) => ({ path: change.path, oldStart })));
  const runsEdit = ({ test, lines }: TestCoverage): boolean =>
    test.outcome === "passed" && changed.some(({ path, oldStart }) => lines.get(path)?.has(oldStart));
  const green = tests.filter(({ test }) => targets.has(test.id)).slice(0, mostTargets);
  const passing = tests.filter(runsEdit);
  const files = unique([...green, ...passing].map(({ test }) => test.file)).slice(0, mostTestFiles);
  const isInFiles = ({ test }: TestCoverage): boolean => files.includes(test.file);
  return [...green.filter(isInFiles), ...passing.filter(isInFiles).slice(0, mostPassingTests)];
}

function selectionOf({ baseline }: Referee, covered: readonly TestCoverage[]): Selection | undefined {
  const tests = covered.map(({ test }) => test);
  const selection = baseline.select(tests);
  if (tests.every(({ kind }) => kind === "test")) return selection;
  // Where a file, or the runner itself, did not load on the base, the tests under it have no names yet.
  return selection.files.every(languageOf) ? { files: selection.files } : undefined;
}

function questionsFrom(samples: readonly Sample[], { constants }: Edits, language: Language): Question[] {
  const seen = unique(samples.map(({ call }) => call))
    .sort((x, y) => x.length - y.length || (x < y ? -1 : 1))
    .flatMap((seed) => parseCall(seed).map((call) => ({ seed, call })));
  const functionOf = ({ form, name }: Call): string => `${form} ${name}`;
  const byFunction = Map.groupBy(seen, ({ call }) => functionOf(call));
  const byStanding = Map.groupBy(seen, ({ call }) => `${call.direct} ${functionOf(call)}`);
  const bySeed = inTurn([...byStanding.values()])
    .slice(0, mostSeeds)
    .sort((x, y) => Number(y.call.direct) - Number(x.call.direct))
    .map(({ seed, call }) => {
      const peers = byFunction.get(functionOf(call))?.map((peer) => peer.call) ?? [];
      return variationsOf(call, peers, constants).map(({ args, isOrdinary }) => {
        const varied = { ...call, args };
        return { seed, call: varied, text: renderCall(varied, language), isOrdinary };
      });
    });
  const byText = Map.groupBy(inTurn(bySeed), ({ text }) => text);
  return [...byText.values()]
    .slice(0, mostQuestions)
    .flatMap((same) => same.find(({ call }) => call.direct) ?? same[0] ?? []);
}

/** The project's code shares the shim's process, so a sample is as untrusted as any report. */
function parseCall(json: string): Call[] {
  try {
    return [callSchema.parse(JSON.parse(json))];
  } catch {
    return [];
  }
}

function trialsFor(questions: readonly Question[]): Sampling["trials"] {
  const bySeed = [...Map.groupBy(questions, ({ seed }) => seed)];
  return Object.fromEntries(
    bySeed.map(([seed, all]) => [seed, all.map(({ text, call }) => ({ call: text, args: call.args }))]),
  );
}

/** By call, less the calls that got more than one answer. */
function steadyAnswers(samples: readonly Sample[]): Map<string, Answer | undefined> {
  const steady = [...Map.groupBy(samples, ({ call }) => call)].filter(
    ([, all]) => unique(all.map(({ answer }) => JSON.stringify(answer))).length === 1,
  );
  return new Map(steady.map(([call, [sample]]) => [call, sample?.answer]));
}

/** The plainest first. */
function differencesIn(
  questions: readonly Question[],
  ofFirst: ReadonlyMap<string, Answer | undefined>,
  ofSecond: ReadonlyMap<string, Answer | undefined>,
  language: Language,
): Difference[] {
  const differences = unique(questions).flatMap((question) => {
    const [a, b] = [ofFirst.get(question.text), ofSecond.get(question.text)];
    return (a && b && differenceIn(question, a, b, language)) ?? [];
  });
  return differences.sort((x, y) => x.obscurity - y.obscurity);
}
