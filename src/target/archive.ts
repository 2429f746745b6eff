import { readdirSync } from "node:fs";
import { join } from "node:path";
import { extract, type ReadEntry } from "tar";
import { messageOf, SetupError } from "../support/errors.ts";
import { isRealFolder } from "../support/places.ts";
import { mebibyte } from "../support/units.ts";
import { historyFolders } from "./survey.ts";

const archiveLimits = { bytes: 256 * mebibyte, entries: 50_000 };

export interface Unpacked {
  /** The archive's one top folder, if that is all it has. */
  readonly folder: string;
  readonly leftOut: readonly string[];
}

/** Unpacks a stranger's `.tar.gz` into an empty folder, less what could reach the host: links, and history with its hooks. */
export async function unpack(archive: Buffer, into: string, most = archiveLimits): Promise<Unpacked> {
  const leftOut: string[] = [];
  const seen = { bytes: 0, entries: 0 };
  const isKept = (path: string, { type, size }: ReadEntry): boolean => {
    seen.bytes += size;
    seen.entries += 1;
    if (seen.bytes > most.bytes || seen.entries > most.entries) {
      const limit = `${most.bytes / mebibyte} MiB or ${most.entries} entries`;
      throw new SetupError("input_too_large", `The archive unpacks to over ${limit}. Make it with \`git archive\`.`);
    }
    if (path.split("/").some((name) => historyFolders.includes(name.toLowerCase()))) return false;
    const isPlain = ["File", "OldFile", "Directory"].includes(type);
    if (!isPlain) leftOut.push(path);
    return isPlain;
  };
  await extract({
    ...{ input: archive, cwd: into, strict: true, preserveOwner: false, noMtime: true, fmode: 0o644 },
    filter: isKept,
    onEntry: (entry) => {
      entry.mode = entry.type === "Directory" || (entry.mode ?? 0) & 0o100 ? 0o755 : 0o644;
    },
  }).catch((error: unknown) => {
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      "target_unusable",
      `The archive cannot be unpacked: ${messageOf(error)}. Send a .tar.gz, as \`git archive\` makes.`,
    );
  });
  const [only = "", ...others] = readdirSync(into);
  return { folder: others.length === 0 && isRealFolder(join(into, only)) ? join(into, only) : into, leftOut };
}
