import { z } from "zod";
import type { Files } from "../../patch/change.ts";
import { parseBlocks } from "../../patch/edits/blocks.ts";
import type { Rewrites } from "../../patch/edits/edit.ts";
import { parseLooseDiff } from "../../patch/edits/loose-diff.ts";
import { PatchError } from "../../patch/patch-error.ts";
import { changesFromRewrites } from "../../patch/rewrites.ts";
import { parseJson } from "../../support/json.ts";
import { isObjection, objectionTo } from "../objection.ts";
import { failedProposal, type Proposal, proposalFrom } from "../proposer.ts";
import { proposalSchema, reasonList, wholeFiles } from "../whole-files.ts";

const action = z.enum(["fix", "read_files", "test_is_wrong", "cannot_fix"]);
const edits = z.array(z.object({ path: z.string(), search: z.string(), replace: z.string() }));
const paths = z.array(z.string());

/** What a model is asked for. The cause comes first, so that it is thought about first. */
export const replySchema = z.object({
  cause: z.string(),
  action,
  edits,
  files: wholeFiles,
  diff: z.string(),
  read: paths,
  reasons: reasonList,
});

/** Spelt out, since a local server holds a model to the schema without showing it. */
export const replyForm = `Answer with one JSON object. Leave empty what you do not need.
- cause: why the tests fail, in one or two sentences that a beginner can follow.
- action: "fix"; "read_files" to see more first; "test_is_wrong" if a test contradicts the issue, the documents or another test; "cannot_fix" if you find no honest fix. For those two, give your reason as the cause. Either is a better answer than a patch that games the tests.
- edits: [{path, search, replace}], the best way to change a file. Copy search from the file, with enough lines to match just one place.
- files: [{path, content}], for whole files. A null content deletes one.
- diff: a unified diff, if you prefer it to edits.
- read: the paths that you want to see; path:FIRST-LAST for a range of lines.
- reasons: [{duty, reason}]: for each named duty, why your change keeps it.`;

/** What is taken from a server that keeps to the schema only roughly. */
const looseSchema = proposalSchema.extend({
  action: action.nullish(),
  edits: edits.nullish(),
  files: wholeFiles.nullish(),
  diff: z.string().nullish(),
  read: paths.nullish(),
});

export type Move = { readonly proposal: Proposal } | { readonly wanted: readonly string[] };

/** Reads JSON, bare or fenced, or else SEARCH/REPLACE blocks or a diff among prose. */
export function readReply(reply: string, base: Files): Move {
  const text = withoutThoughts(reply);
  const json = jsonIn(text);
  if (json === undefined) return { proposal: { ...proposalFrom(() => changesInProse(text, base)), reasons: {} } };
  const parsed = parseJson(Buffer.from(json), looseSchema);
  if ("problem" in parsed) {
    const message = `The model's reply is malformed: ${parsed.problem}.`;
    return { proposal: failedProposal({ code: "provider_error", message }) };
  }
  const { action, cause, edits, files, diff, read, reasons } = parsed.value;
  if (action && isObjection(action)) return { proposal: objectionTo(action, cause ?? "") };
  const changesNothing = !edits?.length && !files?.length && !diff?.trim();
  if (read?.length && (action === "read_files" || changesNothing)) return { wanted: read };
  const proposal = proposalFrom(() => {
    const more = diff?.trim() ? rewritesIn(diff, base, "The reply's diff") : { edits: [], files: [] };
    const all = { edits: [...(edits ?? []), ...more.edits], files: [...(files ?? []), ...more.files] };
    return changesFromRewrites(all, base);
  });
  return { proposal: { ...proposal, reasons: reasons ?? {}, cause: cause || undefined } };
}

export function withoutThoughts(reply: string): string {
  return reply.replace(/^\s*<think>.*?<\/think>/s, "");
}

export function jsonIn(text: string): string | undefined {
  if (text.trimStart().startsWith("{")) return text;
  if (/^(<{5,9} ?SEARCH|@@)/m.test(text)) return undefined;
  // A JSON string holds no line break, so a fence at the start of a line is never inside one.
  return /^```(?:json)?\s*\n\s*(\{.*?)(?:\n```|(?!.))/ms.exec(text)?.[1];
}

function changesInProse(text: string, base: Files): Proposal["changes"] {
  return changesFromRewrites(rewritesIn(text, base, "The reply"), base);
}

function rewritesIn(text: string, { paths }: Files, what: string): Rewrites {
  const blocks = parseBlocks(text);
  const found = blocks.length > 0 ? { edits: blocks, files: [] } : parseLooseDiff(text, paths);
  if (found.edits.length + found.files.length > 0) return found;
  throw new PatchError("malformed_patch", `${what} holds no edit that can be read.`);
}
