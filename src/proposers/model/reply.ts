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
import { proposalSchema, wholeFiles } from "../whole-files.ts";
import { action, edit, paths } from "./forms.ts";

/** What is taken from a server that keeps to the schema only roughly. */
const looseSchema = proposalSchema.extend({
  action: action.nullish(),
  edits: z.array(edit).nullish(),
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
  return /^```(?:json)?[^\S\n]*\n\s*(\{.*?)(?:\n```|(?!.))/ms.exec(text)?.[1];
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
