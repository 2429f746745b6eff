import { readNameLine } from "./names.ts";
import type { Reader } from "./reader.ts";
import type { Section } from "./section.ts";
import { readTextHunks } from "./text-hunks.ts";

/** Reads `---`, `+++` and the hunks below them. */
export function readPlainSection(reader: Reader): Section {
  const from = readNameLine(reader);
  const to = readNameLine(reader);
  const name = to.name ?? from.name;
  if (name === undefined) throw reader.malformed("both names are /dev/null. Name the file in one of them.", -1);

  const hunks = readTextHunks(reader, name);
  if (hunks.length === 0) throw reader.malformed("no hunk follows the names. Make the patch again.", -1);
  const created = from.name === undefined || (from.datedAtEpoch && hunks.every(({ before }) => before.length === 0));
  const deleted = to.name === undefined || (to.datedAtEpoch && hunks.every(({ after }) => after.length === 0));
  const kind = created ? "create" : deleted ? "delete" : "modify";
  return { kind, oldName: from.name, newName: to.name, body: hunks };
}
