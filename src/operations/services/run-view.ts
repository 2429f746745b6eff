import { basename } from "node:path";
import { z } from "zod";
import { levelMeanings, levelSchema } from "../../evidence/level.ts";
import { outcomeOf } from "../../evidence/outcome.ts";
import { focusAmong, type RunResult, reasonSchema } from "../../evidence/result.ts";
import { type Reason, verdicts } from "../../referee/reasons.ts";
import { shorten } from "../../support/text.ts";
import { listedArtifact } from "./artifacts.ts";
import type { Redaction } from "./redaction.ts";
import { untrustedField, untrustedNotice } from "./untrusted.ts";

const mostItems = 10;
const longestText = 600;
export const longestDiff = 8000;

export const runViewSchema = z.object({
  verdict: z.enum(verdicts),
  verified_repair: z.boolean().describe("Whether the verdict is verified. Nothing else is a proven fix."),
  outcome: z.string(),
  untrusted: untrustedField,
  commit: z.string().nullable().describe("What was fetched, for a URL."),
  cause: z.string().nullable(),
  reasons: z.array(reasonSchema.extend({ code: z.string() })),
  evidence_level: levelSchema.nullable(),
  evidence_shows: z.string().nullable(),
  fixed_tests: z.array(z.string()).describe("The first of those that failed before and pass now."),
  set_aside: z.array(z.string()),
  candidates_tried: z.int(),
  changed_files: z.array(z.string()),
  diff: z.string().nullable().describe("What a repair proposes. null if it is long: read the patch artifact."),
  notes: z.array(z.string()),
  sandbox: z.string().nullable(),
  run_id: z.string(),
  artifacts: z.array(listedArtifact),
  folder: z.string().optional().describe("Holds repair.patch and the signed evidence, on the user's own machine."),
});

export type RunView = z.output<typeof runViewSchema>;

/** A run as an agent is told of it: short, and with nothing of the sealed tests. */
export function viewOf(result: RunResult, redaction: Redaction): RunView {
  const { verdict, candidates, selected_index, diff, evidence_level: level = null } = result;
  const brief = (text: string): string => shorten(redaction.text(text), longestText);
  const some = (texts: readonly string[]): string[] => texts.slice(0, mostItems).map(brief);
  const focus = focusAmong(candidates, selected_index);
  const showsDiff = result.operation === "repair" && diff !== null && diff.length <= longestDiff;
  return {
    verdict,
    verified_repair: verdict === "verified",
    outcome: outcomeOf(result),
    untrusted: untrustedNotice,
    commit: result.origin?.commit ?? null,
    cause: result.cause && brief(result.cause),
    reasons: reasonsInBrief(result.reasons, redaction),
    evidence_level: level,
    evidence_shows: level && levelMeanings[level],
    fixed_tests: some(result.reproductions.map(({ test }) => test)),
    set_aside: some(result.set_aside.map(({ test, cause }) => `${test} (${cause})`)),
    candidates_tried: candidates.length,
    changed_files: some(focus?.paths.filter((path) => !redaction.isSealed(path)) ?? []),
    diff: showsDiff && !candidates.some(({ paths }) => paths.some(redaction.isSealed)) ? diff : null,
    notes: some(result.notes),
    sandbox: result.sandbox,
    run_id: basename(result.out),
    artifacts: [],
  };
}

export function reasonsInBrief(reasons: readonly Reason[], redaction: Redaction): Reason[] {
  const brief = (text: string | undefined): string | undefined => text && shorten(text, longestText);
  return redaction.reasons(reasons.slice(0, mostItems)).map(({ test, file, ...rest }) => ({
    ...rest,
    message: shorten(rest.message, longestText),
    test: brief(test),
    file: brief(file),
  }));
}
