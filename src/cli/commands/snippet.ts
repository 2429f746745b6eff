import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { caseSchema } from "../../operations/snippet/schemas.ts";
import { snippet } from "../../operations/snippet.ts";
import { SetupError } from "../../support/errors.ts";
import { parseJson, readInput } from "../../support/json.ts";
import { looksLikeNotebook } from "../../target/notebook.ts";
import { type Action, attended } from "../action.ts";
import { readInputOrStdin } from "../input.ts";
import { paletteFor, print, printJson, tell } from "../output.ts";
import { snippetSummary } from "../snippet-summary.ts";

/** A list of cases, alone or under the name that the operation gives it. */
const casesSchema = z.preprocess(
  (data) => (typeof data === "object" && data !== null && "test_cases" in data ? data.test_cases : data),
  z.array(caseSchema),
);

export const snippetAction: Action = async (file, { json, candidate, cases, error, apply, ...flags }) => {
  if (apply && file === "-") throw new SetupError("usage_error", "--apply needs a file to write to. Name one.");
  if (candidate === "-" && file === "-")
    throw new SetupError("usage_error", "Only one of the snippet and the candidate can come from standard input.");
  if (file === "-" && process.stdin.isTTY) tell("Paste the program, then press Ctrl-D.");
  const options = {
    ...flags,
    test_cases: typeof cases === "string" ? readCases(cases) : undefined,
    original_code: await readCode(file, "the snippet"),
    candidate_code: typeof candidate === "string" ? await readCode(candidate, "the candidate") : undefined,
    reported_error: typeof error === "string" ? error : undefined,
    applyTo: apply ? file : undefined,
  };
  const result = await attended(json, (context) => snippet(options, context));
  if (json) printJson(result);
  else print(snippetSummary(result, paletteFor(process.stdout)));
  return result.verdict === "inconclusive" ? 2 : result.fix_verified ? 0 : 1;
};

async function readCode(file: string, what: string): Promise<string> {
  const bytes = await readInputOrStdin(file, what);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new SetupError("usage_error", `${file} is not text in UTF-8. Save ${what} as UTF-8, and run again.`);
  const text = bytes.toString();
  // Run as Python, a damaged notebook would be reported as the user's own SyntaxError.
  if (/\.ipynb$/i.test(file) && !looksLikeNotebook(text))
    throw new SetupError("usage_error", `${file} is not a notebook. Open and save it in Jupyter, or name a .py file.`);
  return text;
}

function readCases(file: string): z.output<typeof casesSchema> {
  const parsed = parseJson(readInput(file, "the cases"), casesSchema);
  if ("value" in parsed) return parsed.value;
  throw new SetupError(
    "usage_error",
    `${file} holds no usable cases: ${parsed.problem}. Write [{"name": "...", "stdin": "...", "expected_stdout": "..."}].`,
  );
}
