import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { create, list } from "tar";
import { z } from "zod";
import { runPageOf, runPageSchema } from "../../evidence/page/index.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { isFile } from "../../support/places.ts";
import { mebibyte } from "../../support/units.ts";
import type { Artifact } from "./artifacts.ts";
import { Redaction } from "./redaction.ts";

const largestBundleBytes = 128 * mebibyte;
/** All else tells how far a candidate got with the sealed tests. */
const openFiles = ["repair.patch", "lockfile.patch"];

export const storedViewSchema = z.object({
  run: runPageSchema,
  files: z.array(z.object({ name: z.string(), bytes: z.int(), sha256: z.string() })),
});

/** A run with sealed tests is stored twice, and this is the name of the form that shows them. */
export function unsealed(name: "view" | "bundle"): string {
  return `${name} with sealed tests`;
}

/** Each run in this folder as two artifacts: what its page shows, and its files byte for byte. */
export async function packRuns(runsFolder: string, sealed: string | undefined): Promise<Artifact[]> {
  const artifacts: Artifact[] = [];
  for (const folder of readdirSync(runsFolder).map((id) => join(runsFolder, id))) {
    const forms = [
      await pack(folder, sealed, sealed !== undefined),
      ...(sealed ? [await pack(folder, sealed, false)] : []),
    ];
    for (const [at, form] of forms.entries())
      for (const name of ["view", "bundle"] as const)
        if (form[name])
          artifacts.push({ runId: basename(folder), name: at === 0 ? name : unsealed(name), content: form[name] });
  }
  return artifacts;
}

async function pack(
  folder: string,
  sealed: string | undefined,
  withholdSealed: boolean,
): Promise<{ view?: Buffer; bundle?: Buffer }> {
  const names = readdirSync(folder).filter((name) => !withholdSealed || openFiles.includes(name));
  const bundle = names.length > 0 ? await bundleOf(folder, names) : undefined;
  const files = (bundle ? names : [])
    .filter((name) => isFile(join(folder, name)))
    .map((name) => {
      const content = readFileSync(join(folder, name));
      return { name, bytes: content.length, sha256: sha256(content) };
    });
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
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of create({ cwd: folder, gzip: true, portable: true, prefix: basename(folder) }, names)) {
    bytes += part.length;
    if (bytes > largestBundleBytes) return undefined;
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** tar's own inflating is synchronous, and would hold up every other request. */
export async function fileIn({ runId, content }: Artifact, name: string): Promise<Buffer | undefined> {
  let found: Promise<Buffer> | undefined;
  const reader = list({
    filter: (path, entry) => path === `${runId}/${name}` && "type" in entry && entry.type === "File",
    onReadEntry: (entry) => {
      found = buffer(entry);
    },
  });
  await pipeline(Readable.from([content]), createGunzip(), reader);
  return await found;
}
