import { basename } from "node:path";
import type { z } from "zod";
import { type CaseResult, caseResultSchema } from "../../evidence/snippet.ts";
import { shorten } from "../../support/text.ts";
import { snippetOptions } from "../snippet/schemas.ts";
import { type SnippetResult, snippetInput, snippetOn, snippetResultSchema } from "../snippet.ts";
import { listingOf } from "./artifacts.ts";
import { optionsFor } from "./grant.ts";
import { Redaction } from "./redaction.ts";
import { artifactsOf } from "./run-artifacts.ts";
import { longestDiff, reasonsInBrief, runViewSchema } from "./run-view.ts";
import { type Delivery, defineService } from "./service.ts";
import { untrustedNotice } from "./untrusted.ts";

/** For all that the cases printed. The evidence has the rest. */
const outputCharacters = 16_000;

const snippetViewSchema = snippetResultSchema
  .omit({ schema_version: true, applied: true, spend: true, out: true })
  .extend({
    test_results: caseResultSchema.omit({ stdin: true, test_code: true }).array(),
    ...runViewSchema.pick({ reasons: true, untrusted: true, run_id: true, artifacts: true }).shape,
  });

export const rescueSnippet = defineService({
  field: "snippet",
  input: snippetInput,
  output: snippetViewSchema,
  admit(input, grant) {
    const proposing = typeof input.candidate_code === "string" ? {} : optionsFor(snippetOptions, grant.repair);
    return async ({ snippets, ...context }) =>
      deliveryOf(await snippetOn(snippets)({ ...proposing, ...input }, context));
  },
});

function deliveryOf(result: SnippetResult): Delivery<z.output<typeof snippetViewSchema>> {
  const redaction = new Redaction({ root: null }, {});
  const artifacts = artifactsOf(result.out, redaction);
  const ifShort = (code: string | null): string | null => (code && code.length <= 2 * longestDiff ? code : null);
  const room = Math.min(2000, Math.floor(outputCharacters / 7 / result.test_results.length));
  const runOf = (run: CaseResult["before"]): CaseResult["before"] => ({
    ...{ ...run, stdout: shorten(run.stdout, room), stderr: shorten(run.stderr, room) },
    error_message: run.error_message && shorten(run.error_message, room),
  });
  const view = {
    ...{ ...result, untrusted: untrustedNotice, run_id: basename(result.out), artifacts: artifacts.map(listingOf) },
    reasons: reasonsInBrief(result.reasons, redaction),
    cause: result.cause && shorten(result.cause, 2000),
    notes: redaction.all(result.notes),
    diff: ifShort(result.diff),
    fixed_code: ifShort(result.fixed_code),
    suggested_code: ifShort(result.suggested_code),
    test_results: result.test_results.map(({ expected_stdout, before, after, ...rest }) => ({
      ...{ ...rest, before: runOf(before), after: after && runOf(after) },
      expected_stdout: expected_stdout && shorten(expected_stdout, room),
    })),
  };
  return { result: snippetViewSchema.parse(view), artifacts, runs: [{ folder: result.out }] };
}
