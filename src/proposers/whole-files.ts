import { z } from "zod";
import type { Files } from "../patch/change.ts";
import { changesFromFiles } from "../patch/whole-files.ts";
import { parseUserJson } from "../support/user-file.ts";
import { failedProposal, type Proposal, proposalFrom } from "./proposer.ts";

export const wholeFiles = z.array(z.object({ path: z.string(), content: z.string().nullable() }));
/** Structured output has no open-ended keys, so a model's reasons are a list. */
export const reasonList = z.array(z.object({ duty: z.string(), reason: z.string() }));

export const proposalSchema = z.object({
  cause: z.string().nullish(),
  files: wholeFiles,
  reasons: z
    .union([
      z.record(z.string(), z.string()),
      reasonList.transform((list) => Object.fromEntries(list.map(({ duty, reason }) => [duty, reason]))),
    ])
    .nullish(),
});

/** Reads a proposal that gives whole files as JSON. `what` is how an error speaks of it. */
export function proposalFromJson(json: Buffer, base: Files, what: string): Proposal {
  const parsed = parseUserJson(json, proposalSchema);
  if ("problem" in parsed)
    return failedProposal({ code: "provider_error", message: `${what} is malformed: ${parsed.problem}` });
  const { files, reasons, cause } = parsed.value;
  return { ...proposalFrom(() => changesFromFiles(files, base)), reasons: reasons ?? {}, cause: cause || undefined };
}
