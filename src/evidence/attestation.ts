import { type KeyObject, sign, verify } from "node:crypto";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sha256, sha256OfFile } from "../support/digest.ts";
import { parseJson, toJson } from "../support/json.ts";
import { readState } from "../target/disk.ts";
import { keyIdOf } from "./keys.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";

const attestationFile = "attestation.json";
const payloadType = "application/vnd.in-toto+json";
const statementType = "https://in-toto.io/Statement/v1";
const predicateType = "urn:patchwarden:verdict:v1";

const subjectSchema = z.object({
  name: z.string(),
  digest: z.object({ sha256: z.string() }),
  annotations: z.object({ symlink: z.literal(true) }).optional(),
});
const statementSchema = z.object({
  _type: z.literal(statementType),
  predicateType: z.literal(predicateType),
  subject: z.array(subjectSchema),
});
const envelopeSchema = z.object({
  payloadType: z.literal(payloadType),
  payload: z.string(),
  signatures: z.tuple([z.object({ sig: z.string() })]),
});

/** Signs every file in the run's folder. It is written last, so a half-written folder never verifies. */
export function attest(folder: string, record: RunRecord, key: KeyObject): void {
  const predicate = {
    runId: record.id,
    operation: record.operation,
    verdict: record.verdict,
    selection: record.selection,
    base: { gitCommit: record.baseCommit ?? null, workingTreeSha256: record.target?.digest ?? null },
    patch: { sha256: candidateInFocus(record)?.sha256 ?? null },
  };
  const payload = Buffer.from(
    JSON.stringify({ _type: statementType, subject: subjectsIn(folder), predicateType, predicate }),
  );
  writeFileSync(join(folder, attestationFile), envelopeOf(payload, sign(null, signedBytes(payload), key), key));
}

/** Every way in which the folder differs from what the key's owner signed. */
export function problemsWith(folder: string, key: KeyObject): string[] {
  const bytes = readState(join(folder, attestationFile))?.content;
  if (!bytes) return [`${attestationFile} is missing: the run did not finish, or was not signed.`];
  if (bytes.includes("\r"))
    return [
      `${attestationFile} was changed: its line ends were converted, as by an editor or git's autocrlf. Copy the folder again, in an archive.`,
    ];
  const envelope = parseJson(bytes, envelopeSchema);
  if ("problem" in envelope) return [`${attestationFile} is no signed statement: ${envelope.problem}.`];
  const payload = Buffer.from(envelope.value.payload, "base64");
  const signature = Buffer.from(envelope.value.signatures[0].sig, "base64");
  if (!verify(null, signedBytes(payload), key, signature))
    return ["The signature is not the trusted key's, or the statement was changed."];
  const statement = parseJson(payload, statementSchema);
  if ("problem" in statement) return [`What was signed is no patchwarden verdict: ${statement.problem}.`];

  const byName = (subjects: readonly z.output<typeof subjectSchema>[]): Map<string, string> =>
    new Map(subjects.map(({ name, digest, annotations }) => [name, `${digest.sha256} ${annotations?.symlink}`]));
  const [signed, found] = [byName(statement.value.subject), byName(subjectsIn(folder))];
  const differences = [...new Set([...signed.keys(), ...found.keys()])]
    .filter((name) => signed.get(name) !== found.get(name))
    .map((name) => `${name} was ${!found.has(name) ? "removed" : signed.has(name) ? "changed" : "added"}.`);
  // No signature covers the envelope's own spacing and key id, but there is only one way to write them.
  return bytes.equals(Buffer.from(envelopeOf(payload, signature, key)))
    ? differences
    : [`${attestationFile} was changed.`, ...differences];
}

function envelopeOf(payload: Buffer, signature: Buffer, key: KeyObject): string {
  return toJson({
    payloadType,
    payload: payload.toString("base64"),
    signatures: [{ keyid: keyIdOf(key), sig: signature.toString("base64") }],
  });
}

/** DSSE's pre-authentication encoding. */
function signedBytes(payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `), payload]);
}

function subjectsIn(folder: string, below = ""): z.output<typeof subjectSchema>[] {
  return readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) => {
    const name = join(below, entry.name);
    if (entry.isDirectory()) return subjectsIn(folder, name);
    if (name === attestationFile) return [];
    const path = join(folder, name);
    const digest = { sha256: entry.isFile() ? sha256OfFile(path) : sha256(readState(path)?.content ?? "") };
    return [{ name, digest, ...(entry.isSymbolicLink() && { annotations: { symlink: true as const } }) }];
  });
}
