import { excerpt } from "../excerpt.ts";
import { PatchError } from "../patch-error.ts";

// The smallest limits among the common file systems.
const MAX_PATH_BYTES = 1024;
const MAX_PART_BYTES = 255;

/** NTFS drops trailing dots and spaces, reads `:` as the start of a stream, and gives `.git` the short name `git~1`. */
const GIT_FOLDER = /^(\.git|git~1)[. ]*(:|$)/;

export function unsafePath(path: string, problem: string): PatchError {
  return new PatchError("unsafe_path", `The path ${excerpt(path)} ${problem}`, path);
}

export function duplicatePath(path: string): PatchError {
  const message = `${excerpt(path)} is changed twice. Put all the changes to one file together.`;
  return new PatchError("duplicate_path", message, path);
}

/** The rules that need no look at the project. */
export function checkName(path: string): void {
  const fault = nameFault(path);
  if (fault) throw unsafePath(path, `${fault}. Use a plain relative path to a file of the project.`);
}

export function nameFault(path: string): string | undefined {
  const fault = spellingFault(path);
  if (fault) return fault;
  const parts = path.split("/");
  if (parts.includes("..")) return 'has a ".." part';
  if (parts.includes(".") || parts.includes("")) return 'has an empty or "." part';
  if (parts.some((part) => Buffer.byteLength(part) > MAX_PART_BYTES)) return `has a part over ${MAX_PART_BYTES} bytes`;
  return parts.some((part) => GIT_FOLDER.test(fold(part))) ? "leads into .git" : undefined;
}

/** The rules that also hold for a symlink's target, where `.` and `..` are in order. */
export function spellingFault(path: string): string | undefined {
  if (path === "") return "is empty";
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return `is over ${MAX_PATH_BYTES} bytes long`;
  if (/^(\/|[a-z]:)/i.test(path)) return "is absolute";
  if (path.includes("\\")) return "holds a backslash";
  if (/\p{Cc}/u.test(path)) return "holds a control character";
  return /[\p{Cs}\ufffd]/u.test(path) ? "is not valid UTF-8" : undefined;
}

/** Equal for names that a file system blind to case or Unicode form takes for the same. */
export function fold(path: string): string {
  const visible = path.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  return visible.normalize("NFD").toUpperCase().toLowerCase();
}

/** `a/b/c` gives `a` and `a/b`. */
export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1)) folders.push(path.slice(0, end));
  return folders;
}

export function withoutLeadingDot(path: string): string {
  return path.startsWith("./") ? path.slice(2) : path;
}

/** A project's folder in its repository, as text to put before a path. */
export function asPrefix(folder = ""): string {
  return folder === "" || folder.endsWith("/") ? folder : `${folder}/`;
}
