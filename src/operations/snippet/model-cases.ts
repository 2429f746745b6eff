import { z } from "zod";
import { failureIn } from "../../referee/snippet/cause.ts";
import { failingIn, type Reproduced, reproduce } from "../../referee/snippet/judge.ts";
import { casesAsJson, casesFile, snippetFile } from "../../runners/snippet/cases.ts";
import { type Counsel, consult } from "../../search/counsel.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import type { Parsed } from "../../support/json.ts";
import { casesFrom } from "./pin.ts";
import type { SnippetRun } from "./run.ts";

const mostTries = 2;

const draftSchema = z.object({
  cases: z.array(z.object({ name: z.string(), stdin: z.string(), test_code: z.string(), expected_stdout: z.string() })),
});
const task = `${snippetFile} is a beginner's program with a bug, and nothing says what it should print. Write one to five focused cases. At least one fails now because of the bug, and all pass once it is fixed, however that is done.
Ask only for what the program plainly means to do. If that cannot be told, give no cases.
Answer with one JSON object that has "cases". Each has:
- name: a few words.
- stdin: the lines that input() reads, or "".
- test_code: for a program that only defines things, Python that runs after it, calls them and prints the answers. Otherwise "".
- expected_stdout: all that the right program prints. The prompts of input() are part of it, and what is typed is not.`;

/** Has the model say what the program should print. The cases are frozen before any fix is asked for. */
export async function writeCases(run: SnippetRun, counsel: Counsel, base: Reproduced): Promise<Reproduced | undefined> {
  const seen = failingIn(base).map(
    ({ testCase, outcome }) =>
      `Given ${JSON.stringify(testCase.stdin)}, it ${failureIn(testCase, outcome, base.place)}`,
  );
  let problem = "";
  for (let tries = 0; tries < mostTries; tries += 1) {
    const texts = {
      "reported error": run.request.reported_error,
      "what happens": seen.join("\n"),
      "fault of your last cases": problem,
    };
    const exhibits = Object.entries(texts).flatMap(([name, text]) => (text ? [{ name, text }] : []));
    const advice = await consult(counsel, "reproduce", { task, exhibits, schema: draftSchema });
    const tried = "value" in advice ? await tryDraft(run, base, advice.value) : advice;
    if ("value" in tried) {
      run.emit({ type: "test_frozen", path: casesFile, sha256: sha256(casesAsJson(tried.value.cases)) });
      run.notes.push(
        `A model (${counsel.adviser.model}) wrote the cases, so check that they ask for the right thing. They are ${casesFile} in the run's folder.`,
      );
      return tried.value;
    }
    problem = tried.problem;
    if ("isUnanswered" in tried) break;
  }
  run.notes.push(`No usable cases came from the model: ${problem}`);
  return undefined;
}

async function tryDraft(
  run: SnippetRun,
  base: Reproduced,
  { cases }: z.output<typeof draftSchema>,
): Promise<Parsed<Reproduced>> {
  try {
    const tried = await reproduce(base, casesFrom(cases), run.execute);
    const failing = failingIn(tried);
    // An error with no line of the program in it is the test's own.
    const broken = failing.find(
      ({ outcome: { error, frames, stop } }) => error && !stop && (frames.length === 0 || error.type === "EOFError"),
    );
    if (broken)
      return {
        problem: `"${broken.testCase.name}" is itself at fault: it ${failureIn(broken.testCase, broken.outcome, base.place)}.`,
      };
    return failing.some(({ testCase }) => testCase.expected?.trim())
      ? { value: tried }
      : { problem: "None of them fails now and expects some output." };
  } catch (error) {
    if (error instanceof SetupError && ["base_cannot_run", "input_too_large"].includes(error.code))
      return { problem: error.message };
    throw error;
  }
}
