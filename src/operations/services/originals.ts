import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { create, entries } from "tar";
import { z } from "zod";
import { runPageOf } from "../../evidence/page/index.ts";
import { runPageSchema } from "../../evidence/page/schema.ts";
import { openFiles } from "../../evidence/sealed.ts";
import { sha256OfFile } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { isFile } from "../../support/places.ts";
import { mebibyte } from "../../support/units.ts";
import { type Artifact, type Original, originals, unsealed } from "./artifacts.ts";
import { Redaction } from "./redaction.ts";
import type { MadeRun } from "./service.ts";

const largestBundleBytes = 128 * mebibyte;

type Form = Partial<Record<Original, Buffer>>;

export const storedViewSchema = z.object({
  run: runPageSchema,
  files: z.array(z.object({ name: z.string(), bytes: z.int(), sha256: z.string() })),
});

/** What its page shows, and its files byte for byte. A run with sealed tests has both once more, with those shown. */
export async function packRun(run: MadeRun): Promise<Artifact[]> {
  const named = (form: Form, nameOf: (part: Original) => string): Artifact[] =>
    originals.flatMap((part) =>
      form[part] ? { runId: basename(run.folder), name: nameOf(part), content: form[part] } : [],
    );
  const whole = await formOf(run, { withholdSealed: false });
  if (run.sealed === undefined) return named(whole, String);
  return [...named(await formOf(run, { withholdSealed: true }), String), ...named(whole, unsealed)];
}

async function formOf({ folder, sealed }: MadeRun, { withholdSealed }: { withholdSealed: boolean }): Promise<Form> {
  const names = readdirSync(folder).filter((name) => !withholdSealed || openFiles.includes(name));
  const bundle = names.length > 0 ? await bundleOf(folder, names) : undefined;
  const files = (bundle ? names : [])
    .filter((name) => isFile(join(folder, name)))
    .map((name) => ({ name, bytes: statSync(join(folder, name)).size, sha256: sha256OfFile(join(folder, name)) }));
  try {
    const run = new Redaction({ root: null }, { sealed }).all(runPageOf(folder, { withholdSealed }));
    return { bundle, view: Buffer.from(JSON.stringify({ run, files })) };
  } catch (error) {
    // Evidence that is too large to show must not cost the job its verdict.
    if (error instanceof SetupError) return { bundle };
    throw error;
  }
}

async function bundleOf(folder: string, names: string[]): Promise<Buffer | undefined> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of create({ cwd: folder, gzip: true, portable: true, prefix: basename(folder) }, names)) {
    bytes += part.length;
    if (bytes > largestBundleBytes) return undefined;
    parts.push(part);
  }
  return Buffer.concat(parts);
}

export async function fileIn({ runId, content }: Artifact, name: string): Promise<Buffer | undefined> {
  // The archive is our own, and a log that repeats itself can shrink more than tar expects.
  for await (const entry of entries(content, { maxDecompressionRatio: Infinity }))
    if (entry.path === `${runId}/${name}` && entry.type === "File") return Buffer.from(await entry.arrayBuffer());
  return undefined;
}
