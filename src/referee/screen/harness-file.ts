import { isDeepStrictEqual } from "node:util";
import type { FileChange } from "../../patch/change.ts";
import { hunksOf } from "../../patch/hunks.ts";
import { isCode, parseSource, type Syntax, unread } from "../../syntax/parse.ts";
import { descendants } from "../../syntax/walk.ts";
import { textOf } from "../../target/snapshot.ts";
import type { Alteration } from "./alteration.ts";
import { alterationOfGoComments } from "./compiled/go-comments.ts";
import { examplesIn, keepsExamples } from "./doctests.ts";
import { alterationOfCode } from "./test-code.ts";

/** `undefined` where an existing harness file still checks all that it did. */
export async function alterationOf(change: FileChange): Promise<Alteration | undefined> {
  const { path, before, after } = change;
  if (!before) return undefined;
  if (!after) return before.content.toString().trim() === "" ? undefined : { what: "deletes the file" };
  if (before.content.equals(after.content)) return undefined;
  if (before.mode === "symlink" || after.mode === "symlink") return { what: "points the file elsewhere by a symlink" };

  const [oldText, newText] = [textOf(before), textOf(after)];
  if (!keepsExamples(examplesIn(oldText), examplesIn(newText))) return { what: "changes or removes a doctest" };
  const [oldTree, newTree] = isCode(path) ? [await parseSource(path, oldText), await parseSource(path, newText)] : [];
  const unreadIn = (tree?: Syntax): number =>
    (tree ? descendants(tree) : []).filter(({ type }) => type === unread).length;
  if (unreadIn(newTree) > unreadIn(oldTree))
    return { what: "adds code that is too deeply nested, or too broken, to read" };
  if (oldTree && newTree)
    return (
      alterationOfCode(oldTree, newTree) ??
      (path.endsWith(".go") ? alterationOfGoComments(oldTree, newTree) : undefined)
    );
  if (oldText.includes(">>>") || /(^|\/)(README|requirements)[^/]*$/i.test(path)) return undefined;
  const isExtended = path.endsWith(".json") ? extendsJson(oldText, newText) : extendsLines(oldText, newText);
  return isExtended && !before.content.includes(0)
    ? undefined
    : { line: hunksOf(change)[0]?.newStart, what: "changes data that the tests use" };
}

function extendsLines(before: string, after: string): boolean {
  const linesOf = (text: string): string[] => text.trimEnd().split(/\r?\n/);
  return isSubsequence(linesOf(before), linesOf(after), Object.is);
}

function extendsJson(before: string, after: string): boolean {
  try {
    return extendsValue(JSON.parse(before), JSON.parse(after));
  } catch {
    return extendsLines(before, after);
  }
}

function extendsValue(before: unknown, after: unknown): boolean {
  if (Array.isArray(before)) return Array.isArray(after) && isSubsequence(before, after, extendsValue);
  if (typeof before !== "object" || typeof after !== "object" || !before || !after)
    return isDeepStrictEqual(before, after);
  return Object.entries(before).every(([key, value]) => extendsValue(value, Reflect.get(after, key)));
}

function isSubsequence<T>(part: readonly T[], whole: readonly T[], matches: (a: T, b: T) => boolean): boolean {
  let found = 0;
  for (const item of whole) if (found < part.length && matches(part[found] as T, item)) found += 1;
  return found === part.length;
}
