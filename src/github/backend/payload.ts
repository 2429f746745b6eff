import { gunzipSync, gzipSync } from "node:zlib";
import { z } from "zod";
import type { Grant } from "../../operations/services/grant.ts";
import { verifyChanges } from "../../operations/services/hosted.ts";
import { unique } from "../../support/collections.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { parseJson } from "../../support/json.ts";
import { count, shorten } from "../../support/text.ts";
import { parseAddress } from "../../target/remote/address.ts";
import type { PayloadLimits } from "./options.ts";

/** Both as it is sent and once it is unpacked. GitHub takes 65,535 characters in all of a dispatch's inputs. */
const mostPayloadBytes = 55_000;

export const sentKinds = ["prepare_github_repair", "verify_github_patch"] as const;

const requestSchema = z.strictObject({
  schema_version: z.literal("patchwarden-dispatch/v1"),
  kind: z.enum(sentKinds),
  /** The sender's `rulesOf`. It can only get a job refused. */
  rules: z.string(),
  input: z.unknown(),
});

export type Request = z.output<typeof requestSchema>;

export interface Payload {
  readonly request: Request;
  readonly encoded: string;
  /** Of the expanded text, since two versions of zlib may pack it differently. */
  readonly sha256: string;
}

/** These say how one machine runs things, and not what is judged. */
const machineFlags = ["sandbox", "image", "python", "downloadTimeout", "maxDownloadBytes"];

/** Equal where two sides have the same allow-list, limits and flags for judging. No credential goes in. */
export function rulesOf({ allowed, run }: Pick<Grant, "allowed" | "run">, limits: PayloadLimits): string {
  const urls = allowed.map((entry) =>
    parseAddress(entry)
      .url.toLowerCase()
      .replace(/\.git$/, ""),
  );
  const flags = Object.entries(run).filter(([name]) => !machineFlags.includes(name));
  const rules = [unique(urls).sort(), limits.actionsMaxFiles, limits.actionsMaxCharacters, flags.sort()];
  return sha256(JSON.stringify(rules));
}

export function encodePayload(job: Omit<Request, "schema_version">): Payload {
  const request: Request = { schema_version: "patchwarden-dispatch/v1", ...job };
  const text = JSON.stringify(request);
  if (Buffer.byteLength(text) > mostPayloadBytes) throw tooLarge();
  const encoded = gzipSync(text).toString("base64");
  if (encoded.length > mostPayloadBytes) throw tooLarge();
  return { request, encoded, sha256: sha256(text) };
}

export function decodePayload(encoded: string): Payload {
  if (encoded.length > mostPayloadBytes) throw tooLarge();
  const unusable = (why: string): SetupError =>
    new SetupError("usage_error", `The payload cannot be used: ${why}. Use one version of patchwarden on both sides.`);
  let text: Buffer;
  try {
    text = gunzipSync(Buffer.from(encoded, "base64"), { maxOutputLength: mostPayloadBytes });
  } catch (error) {
    throw Object(error).code === "ERR_BUFFER_TOO_LARGE" ? tooLarge() : unusable("it is not gzip in base64");
  }
  const parsed = parseJson(text, requestSchema);
  if ("problem" in parsed) throw unusable(shorten(parsed.problem, 300));
  return { request: parsed.value, encoded, sha256: sha256(text) };
}

/** The whole files that a request carries. */
export function changesIn({ kind, input }: Request): readonly { path: string; content: string }[] {
  return (kind === "verify_github_patch" && verifyChanges.input.safeParse(input).data?.changes) || [];
}

export function checkLimits(request: Request, limits: PayloadLimits): void {
  const changes = changesIn(request);
  const long = changes.find(({ content }) => [...content].length > limits.actionsMaxCharacters);
  if (changes.length <= limits.actionsMaxFiles && !long) return;
  const what = long ? `${shorten(long.path, 200)} is too long` : `${changes.length} files are too many`;
  throw new SetupError("input_too_large", `${what}. ${describeLimits(limits)}`);
}

export function describeLimits({ actionsMaxFiles, actionsMaxCharacters }: PayloadLimits): string {
  return `This server verifies changes to at most ${count(actionsMaxFiles, "file")}, of ${actionsMaxCharacters} characters each.`;
}

function tooLarge(): SetupError {
  return new SetupError(
    "input_too_large",
    `A job for GitHub Actions may have ${mostPayloadBytes} bytes, both encoded and expanded. Send fewer or shorter files, or a shorter issue.`,
  );
}
