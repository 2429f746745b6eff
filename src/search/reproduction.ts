import { z } from "zod";
import type { Exhibit } from "../proposers/adviser.ts";
import type { Referee } from "../referee/referee.ts";
import { SetupError } from "../support/errors.ts";
import type { Parsed } from "../support/json.ts";
import { shorten } from "../support/text.ts";
import { type Counsel, consult } from "./counsel.ts";
import { exampleTest, placeTest, runTest, testFileFields, testFileForm, whyNoTestCanBeAdded } from "./model-test.ts";
import { faultInFailures, faultInSuite } from "./reproduction-faults.ts";

/** A model's test for an issue. It joins the base for the run, and is no part of any patch. */
export interface ReproductionTest {
  readonly path: string;
  readonly content: Buffer;
  /** Why it fails, in the model's words. */
  readonly reason: string;
  readonly provider: string;
  readonly model: string;
}

/** Runs the whole suite on the base with this test in it. */
type Convene = (test: ReproductionTest) => Promise<Referee>;

interface Accepted {
  readonly test: ReproductionTest;
  readonly referee: Referee;
}

const mostTries = 3;

const draftSchema = z.object({ reason: z.string(), error: z.string(), ...testFileFields });
const task = `A project has the defect that the issue describes, and no test shows it. Write a test that fails now because of that defect, and will pass once it is fixed, however that is done.
Call the code and check what it does. Assert only what the issue asks for, and use only names that exist now.
Answer with one JSON object.
- reason: why the test fails now, in a sentence. If no test can show the issue, say why, and leave the rest empty.
- error: "AssertionError" if a check fails, or else the type of the exception that the defect raises.
${testFileForm}`;

/** Asks for a test that shows the issue, and hands back what is wrong with each. `faults` has one for each try that failed. */
export async function writeReproduction(
  counsel: Counsel,
  issue: string,
  convene: Convene,
): Promise<{ accepted?: Accepted; faults: string[] }> {
  const obstacle = whyNoTestCanBeAdded(counsel.referee);
  if (obstacle) return { faults: [obstacle] };
  const faults: string[] = [];
  let lastDraft: Exhibit[] = [];
  try {
    while (faults.length < mostTries) {
      const feedback = faults.map((text, at) => ({ name: `why your try ${at + 1} was refused`, text }));
      const exhibits = [{ name: "issue", text: issue }, ...exampleTest(counsel.referee), ...lastDraft, ...feedback];
      const advice = await consult(counsel, "reproduce", { task, exhibits, schema: draftSchema });
      if ("problem" in advice) {
        faults.push(advice.problem);
        if ("isUnanswered" in advice) break;
        continue;
      }
      const draft = advice.value;
      if (draft.content.trim() === "")
        return { faults: [...faults, `The model wrote none: ${shorten(draft.reason, 600)}`] };
      const outcome = await vet(draft, counsel, issue, convene);
      if ("value" in outcome) return { accepted: outcome.value, faults };
      faults.push(outcome.problem);
      lastDraft = [{ name: "your last try", text: draft.content }];
    }
  } catch (error) {
    if (!counsel.deadline.aborted) throw error;
    faults.push("The run's time was up");
  }
  return { faults };
}

/** The file runs alone first, since most faults show there, and a whole suite can be slow. */
async function vet(
  draft: z.output<typeof draftSchema>,
  { referee: before, adviser: { provider, model } }: Counsel,
  issue: string,
  convene: Convene,
): Promise<Parsed<Accepted>> {
  const placed = placeTest(before, draft);
  if ("problem" in placed) return placed;
  const claim = { path: placed.value.path, error: draft.error };
  const alone = faultInFailures((await runTest(before, placed.value, [])).results, claim, issue);
  if (alone) return { problem: alone };

  const reason = shorten(draft.reason, 1000);
  const test = { path: claim.path, content: Buffer.from(draft.content), reason, provider, model };
  try {
    const referee = await convene(test);
    const problem = faultInSuite(before, referee, claim) ?? faultInFailures(referee.baseline.run.results, claim, issue);
    return problem ? { problem } : { value: { test, referee } };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    // Its message may speak of the sealed tests.
    return { problem: `With ${claim.path}, the suite cannot be run` };
  }
}
