import type { FileMode } from "../change.ts";
import { excerpt, excerptOfBytes } from "../excerpt.ts";
import { unquoteName } from "../git/quoting.ts";
import { type BinaryBudget, readBinaryData } from "./binary-body.ts";
import { atNameLines, GIT_HEADER } from "./landmarks.ts";
import { splitGitNames, takeHeaderLine } from "./names.ts";
import { readPlainSection } from "./plain-section.ts";
import type { Reader } from "./reader.ts";
import type { Section } from "./section.ts";
import { readTextHunks } from "./text-hunks.ts";

const FIELD = /^((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:(?:dis)?similarity )?index) /;

type Fields = ReadonlyMap<string, string>;
type Names = Pick<Section, "oldName" | "newName">;

/** Reads from `diff --git` to the end of that file's hunks. */
export function readGitSection(reader: Reader, budget: BinaryBudget): Section {
  const namesText = takeHeaderLine(reader).slice(GIT_HEADER.length);
  const headerNames = splitGitNames(namesText);
  const label = headerNames?.[1] ?? unquoteName(namesText);
  const fields = readFields(reader);
  const [, oldId, newId, indexMode] = /^([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?/.exec(fields.get("index") ?? "") ?? [];
  const oldMode = parseMode(fields.get("old mode") ?? fields.get("deleted file mode") ?? indexMode, label, reader);
  const newMode = parseMode(fields.get("new mode") ?? fields.get("new file mode"), label, reader);

  refuseBinaryNotice(reader);
  const plain = atNameLines(reader) ? readPlainSection(reader) : undefined;
  const body = plain?.body ?? readBareBody(reader, label, budget);
  const kind = statedKind(fields) ?? plain?.kind ?? "modify";
  if (kind === "modify" && !newMode && Array.isArray(body) && body.length === 0) {
    throw reader.malformed(`the header for ${excerpt(label)} has no hunk below it. Make the patch again.`);
  }

  const names = kind === "rename" || kind === "copy" ? movedNames(kind, fields, plain) : ownNames(headerNames, plain);
  if (!names) {
    const problem = `the file names under ${excerptOfBytes(namesText)} are missing or disagree`;
    throw reader.malformed(`${problem}. Make the patch again with \`git diff\`.`, -1);
  }
  return { kind, ...names, oldMode, newMode, oldId, newId, body };
}

/** Without `--binary`, a diff only mentions that a binary file changed. */
export function refuseBinaryNotice(reader: Reader): void {
  if (!/^Binary files .* differ$/s.test(reader.peek())) return;
  const notice = excerptOfBytes(reader.peek());
  throw reader.malformed(`${notice} leaves out the content. Make the patch again with \`git diff --binary\`.`);
}

function readFields(reader: Reader): Fields {
  const fields = new Map<string, string>();
  for (;;) {
    const key = FIELD.exec(reader.peek())?.[1];
    if (key === undefined) return fields;
    fields.set(key, takeHeaderLine(reader).slice(key.length + 1));
  }
}

function readBareBody(reader: Reader, name: string, budget: BinaryBudget): Section["body"] {
  if (reader.peek() !== "GIT binary patch") return readTextHunks(reader, name);
  reader.skip(1);
  return { data: readBinaryData(reader, name, budget) };
}

function parseMode(written: string | undefined, name: string, reader: Reader): FileMode | undefined {
  const octal = written?.trim();
  if (octal === undefined) return undefined;
  if (octal === "120000") return "symlink";
  if (/^100[0-7]{3}$/.test(octal)) return Number.parseInt(octal, 8) & 0o100 ? "executable" : "file";
  const problem =
    octal === "160000"
      ? "is a submodule, which a patch cannot change here. Leave it out with `git diff --ignore-submodules`."
      : `has the unknown mode ${excerpt(octal)}. Use 100644, 100755 or 120000.`;
  throw reader.malformed(`${excerpt(name)} ${problem}`, -1);
}

function statedKind(fields: Fields): Section["kind"] | undefined {
  if (fields.has("rename from") || fields.has("rename to")) return "rename";
  if (fields.has("copy from") || fields.has("copy to")) return "copy";
  if (fields.has("new file mode")) return "create";
  return fields.has("deleted file mode") ? "delete" : undefined;
}

function movedNames(kind: "rename" | "copy", fields: Fields, plain: Names | undefined): Names | undefined {
  const oldName = unquoteName(fields.get(`${kind} from`) ?? "");
  const newName = unquoteName(fields.get(`${kind} to`) ?? "");
  const agree = !plain || (plain.oldName?.endsWith(oldName) && plain.newName?.endsWith(newName));
  return oldName && newName && agree ? { oldName, newName } : undefined;
}

/** The header is preferred because it names both sides even of a new file, which shows whether they carry prefixes. */
function ownNames(header: readonly [string, string] | undefined, plain: Names | undefined): Names | undefined {
  if (!header) return plain && { oldName: plain.oldName, newName: plain.newName };
  const [oldName, newName] = header;
  const agree = (plain?.oldName ?? oldName) === oldName && (plain?.newName ?? newName) === newName;
  return agree ? { oldName, newName } : undefined;
}
