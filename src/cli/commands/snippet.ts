import { z } from "zod";
import { caseSchema } from "../../operations/snippet/schemas.ts";
import { snippet } from "../../operations/snippet.ts";
import { SetupError } from "../../support/errors.ts";
import { readUserJson, textIn, usable } from "../../support/user-file.ts";
import { looksLikeNotebook } from "../../target/notebook.ts";
import { type Action, attended } from "../action.ts";
import { readInputOrStdin } from "../input.ts";
import { paletteFor, print, printJson, tell } from "../output.ts";
import { snippetSummary } from "../snippet-summary.ts";
import { exitCodeOf } from "../summary.ts";

/** A list of cases, alone or under the name that the operation gives it. */
const casesSchema = z.preprocess(
  (data) => (typeof data === "object" && data !== null && "test_cases" in data ? data.test_cases : data),
  z.array(caseSchema),
);
const formOfCases = 'The form is [{"name": "...", "stdin": "...", "expected_stdout": "..."}].';

export const snippetAction: Action = async (file, { json, candidate, cases, error, apply, ...flags }) => {
  if (apply && file === "-") throw new SetupError("usage_error", "--apply needs a file to write to. Name one.");
  if (candidate === "-" && file === "-")
    throw new SetupError("usage_error", "Only one of the snippet and the candidate can come from standard input.");
  if (file === "-" && process.stdin.isTTY) tell("Paste the program, then press Ctrl-D.");
  const options = {
    ...flags,
    test_cases: typeof cases === "string" ? readUserJson(cases, "the cases", casesSchema, formOfCases) : undefined,
    original_code: await readCode(file, "the snippet"),
    candidate_code: typeof candidate === "string" ? await readCode(candidate, "the candidate") : undefined,
    reported_error: typeof error === "string" ? error : undefined,
    applyTo: apply ? file : undefined,
  };
  const result = await attended(json, (context) => snippet(options, context));
  if (json) printJson(result);
  else print(snippetSummary(result, paletteFor(process.stdout)));
  return exitCodeOf(result, result.fix_verified);
};

async function readCode(file: string, what: string): Promise<string> {
  const text = usable(textIn(await readInputOrStdin(file, what)), what, file === "-" ? "standard input" : file);
  // Run as Python, a damaged notebook would be reported as the user's own SyntaxError.
  if (/\.ipynb$/i.test(file) && !looksLikeNotebook(text))
    throw new SetupError("usage_error", `${file} is not a notebook. Open and save it in Jupyter, or name a .py file.`);
  return text;
}
