import { z } from "zod";
import type { FileChange } from "../patch/change.ts";
import type { Exhibit } from "../proposers/adviser.ts";
import { inventoryOf, isPassingTest } from "../referee/judge/inventory.ts";
import { unique } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import type { Parsed } from "../support/json.ts";
import { firstLine, shorten } from "../support/text.ts";
import { textOf } from "../target/snapshot.ts";
import type { Candidate } from "./candidate.ts";
import { type Counsel, consult } from "./counsel.ts";
import { exampleTest, placeTest, runTest, testFileFields, testFileForm, whyNoTestCanBeAdded } from "./model-test.ts";
import { promptFor } from "./prompt.ts";
import { type Contender, type Placing, rank, shortlistLength } from "./ranking.ts";

/** How the verified candidates were ranked. None of it bears on a verdict. */
export interface Ranking {
  /** Best first. `members` are the candidates that are that same fix, the one that was run included. */
  readonly groups: readonly (Placing & { readonly members: readonly number[] })[];
  readonly testFile: FileChange | undefined;
  /** The matrix's columns. */
  readonly tests: readonly string[];
  readonly choice: z.output<typeof choiceSchema> | undefined;
  /** Why a rule was passed over. */
  readonly skipped: readonly string[];
}

interface Matrix {
  readonly testFile: FileChange;
  readonly tests: readonly string[];
  readonly rows: readonly (readonly boolean[])[];
}

const mostShown = 12;
const mostTests = 40;

const testsSchema = z.object({ differences: z.string(), ...testFileFields });
const testsTask = `Several patches pass a project's tests, yet some may be wrong. Write tests that tell them apart.
Find inputs on which the patches behave differently, and assert what the issue, the documents and the code's evident purpose call for. One small test for each input. Use only names that the project has without any patch.
Answer with one JSON object.
- differences: how the patches differ in behaviour.
${testFileForm}`;

const choiceSchema = z.object({ reason: z.string(), candidate: z.number().nullable() });
const choiceTask = `Several patches pass a project's tests. Choose the one that is right for every input. Any extra tests shown were written by a model, and may be wrong.
Answer with one JSON object.
- reason: why, in one or two sentences.
- candidate: its number, or null if they are equally right.`;

/** Ranks two or more different verified fixes. Whatever goes wrong with one rule, the next one decides. */
export async function rankVerified(counsel: Counsel, candidates: readonly Candidate[]): Promise<Ranking> {
  const fixes = candidates.filter(({ ruling }) => ruling.verdict === "verified");
  const skipped: string[] = [];
  const unlessItFails = async <T>(rule: string, work: () => Promise<Parsed<T>>): Promise<T | undefined> => {
    const outcome = await work().catch((error: unknown) => {
      if (counsel.deadline.aborted) return { problem: "The run's time was up" };
      if (error instanceof SetupError) return { problem: error.message.replace(/\.$/, "") };
      throw error;
    });
    if ("value" in outcome) return outcome.value;
    skipped.push(`${rule} ${outcome.problem}.`);
    return undefined;
  };

  const matrix = await unlessItFails("No tests were voted on.", () => tellApart(counsel, fixes));
  const contenders = fixes.map(
    ({ index, size }, at): Contender => ({ index, bytes: size.bytes, passes: matrix?.rows[at] ?? [] }),
  );
  const best = rank(contenders).slice(0, shortlistLength);
  const shortlist = fixes.filter((fix) => best.some(({ index }) => index === fix.index));
  const results = matrix ? exhibitsOf(matrix, best) : [];
  const choice = await unlessItFails("The model made no choice.", () => choose(counsel, shortlist, results));
  const members = membersByOriginal(candidates);
  return {
    groups: rank(contenders, choice?.candidate).map((placing) => ({
      ...placing,
      members: members.get(placing.index)?.map(({ index }) => index) ?? [],
    })),
    testFile: matrix?.testFile,
    tests: matrix?.tests ?? [],
    choice,
    skipped,
  };
}

/** The court has found the repeats already: each has the bytes of an earlier candidate, or else its meaning. */
function membersByOriginal(candidates: readonly Candidate[]): Map<number | undefined, Candidate[]> {
  const isRepeat = ({ ruling }: Candidate): boolean => ruling.reasons[0]?.code === "repeated_proposal";
  const originals = candidates.filter((candidate) => !isRepeat(candidate));
  const originalOf = (repeat: Candidate): Candidate | undefined =>
    originals.findLast(({ sha256, index }) => sha256 === repeat.sha256 && index < repeat.index) ??
    originals.find(({ likeness }) => likeness === repeat.likeness);
  return Map.groupBy(candidates, (candidate) => (isRepeat(candidate) ? originalOf(candidate) : candidate)?.index);
}

async function tellApart(counsel: Counsel, fixes: readonly Candidate[]): Promise<Parsed<Matrix>> {
  const { referee } = counsel;
  const obstacle = whyNoTestCanBeAdded(referee);
  if (obstacle) return { problem: obstacle };
  const shown = fixes.toSorted((a, b) => a.size.bytes - b.size.bytes).slice(0, mostShown);
  const exhibits = [...caseFor(counsel, shown), ...exampleTest(referee)];
  const advice = await consult(counsel, "tell_apart", { task: testsTask, exhibits, schema: testsSchema });
  const placed = "problem" in advice ? advice : placeTest(referee, advice.value);
  if ("problem" in placed) return placed;

  const testFile = placed.value;
  const runs = await Promise.all(fixes.map(({ changes }) => runTest(referee, testFile, changes)));
  const results = runs.flatMap((run) => run.results);
  const own = results.filter(({ kind, file }) => kind === "test" && file === testFile.path);
  const tests = unique(own.map(({ id }) => id)).slice(0, mostTests);
  if (tests.length === 0) {
    const failure = results.find(({ outcome }) => outcome === "failed");
    return { problem: `${testFile.path} ran no test${failure ? ` (${firstLine(failure.message)})` : ""}` };
  }
  const rows = runs.map(inventoryOf).map((run) => tests.map((id) => isPassingTest(run.get(id))));
  return { value: { testFile, tests, rows } };
}

async function choose(
  counsel: Counsel,
  shortlist: readonly Candidate[],
  results: readonly Exhibit[],
): Promise<Parsed<z.output<typeof choiceSchema>>> {
  const exhibits = [...caseFor(counsel, shortlist), ...results];
  const advice = await consult(counsel, "choose", { task: choiceTask, exhibits, schema: choiceSchema });
  if ("problem" in advice) return advice;
  const { candidate, reason } = advice.value;
  return candidate === null || shortlist.some(({ index }) => index === candidate)
    ? { value: { candidate, reason: shorten(reason, 1000) } }
    : { problem: `It named candidate ${candidate}, which was not on the shortlist` };
}

/** Patches alone: a ruling holds the sealed tests' results. */
function caseFor({ referee }: Counsel, fixes: readonly Candidate[]): Exhibit[] {
  return [
    { name: "what the patches' authors were told", text: promptFor(referee, []) },
    ...fixes.map(({ index, patch }) => ({ name: `candidate ${index}`, text: patch.toString() })),
  ];
}

function exhibitsOf({ testFile, tests }: Matrix, contenders: readonly Contender[]): Exhibit[] {
  const lines = contenders.map(
    ({ index, passes }) => `Candidate ${index} fails: ${tests.filter((_, at) => !passes[at]).join(", ") || "none"}`,
  );
  return [
    { name: "extra tests", text: textOf(testFile.after) },
    { name: "results of the extra tests", text: lines.join("\n") },
  ];
}
