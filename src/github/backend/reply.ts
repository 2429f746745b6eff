import { z } from "zod";
import { artifactNames, originals } from "../../operations/services/artifacts.ts";
import { setupCodes } from "../../support/errors.ts";

/** What the workflow uploads, and so all that the server takes: `result.json` and some of these files, in no folder. */

export const replyArtifact = "patchwarden-result";
export const replyFile = "result.json";
/** The forms that show sealed tests are not among them. */
export const carriedNames = [...artifactNames, ...originals] as const;

export const nonceSchema = z.string().regex(/^[\da-f]{64}$/, "give 64 hexadecimal digits");

export const replySchema = z.strictObject({
  schema_version: z.literal("patchwarden-dispatch-result/v1"),
  nonce: nonceSchema,
  payload_sha256: z.string(),
  outcome: z.union([
    z.strictObject({ result: z.unknown(), files: z.partialRecord(z.enum(carriedNames), z.string()) }),
    z.strictObject({ error: z.strictObject({ code: z.enum(setupCodes), message: z.string().max(4000) }) }),
  ]),
});

export type Reply = z.output<typeof replySchema>;
