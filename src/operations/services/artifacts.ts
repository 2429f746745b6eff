import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { untrustedField, untrustedNotice } from "./untrusted.ts";

export const artifactNames = ["patch", "report", "evidence"] as const;

/** What a signed link opens. These are for people. */
export const originals = ["view", "bundle"] as const;
export type Original = (typeof originals)[number];

/** The name under which a store has the form that shows the sealed tests. */
export function unsealed(part: Original): string {
  return `${part} with sealed tests`;
}

/** A file of a run, in the form that an agent may read. */
export interface Artifact {
  readonly runId: string;
  readonly name: string;
  readonly content: Buffer;
}

export const listedArtifact = z.object({ artifact: z.string(), total_bytes: z.int(), sha256: z.string() });

export function listingOf({ name, content }: Artifact): z.output<typeof listedArtifact> {
  return { artifact: name, total_bytes: content.length, sha256: sha256(content) };
}

export const chunkRequest = z.strictObject({
  run_id: z.string().min(1).max(100),
  artifact: z.enum(artifactNames).describe("Only a verified run has a patch."),
  offset: z.int().min(0).default(0).describe("In bytes: 0, or the last chunk's next_offset."),
  max_bytes: z.int().min(4).max(32_000).default(12_000),
});

export const chunkSchema = listedArtifact.extend({
  run_id: z.string(),
  offset: z.int(),
  next_offset: z.int().nullable().describe("null at the end."),
  encoding: z.enum(["utf-8", "base64"]),
  untrusted: untrustedField,
  content: z.string(),
});

/** The chunks of an artifact, joined, are its exact bytes. */
export function chunkOf(artifact: Artifact, offset: number, mostBytes: number): z.output<typeof chunkSchema> {
  const { content } = artifact;
  if (offset > content.length)
    throw new SetupError("usage_error", `offset ${offset} is past the end, at ${content.length}. Use next_offset.`);
  const isInsideCharacter = (at: number): boolean => ((content[at] ?? 0) & 0xc0) === 0x80;
  const isText = isUtf8(content) && !isInsideCharacter(offset);
  let end = Math.min(content.length, offset + mostBytes);
  while (isText && isInsideCharacter(end)) end -= 1;
  const encoding = isText ? "utf-8" : "base64";
  return {
    ...{ run_id: artifact.runId, ...listingOf(artifact), offset, next_offset: end < content.length ? end : null },
    ...{ encoding, untrusted: untrustedNotice, content: content.toString(encoding, offset, end) },
  };
}
