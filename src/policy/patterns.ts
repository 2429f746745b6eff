import { posix } from "node:path";
import picomatch from "picomatch";
import { foldersAbove } from "../support/places.ts";

/** A pattern is a path or a glob, and one that names a folder covers all below it. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const tidy = patterns.map((pattern) => posix.normalize(pattern).replace(/\/$/, "").normalize("NFC"));
  if (tidy.includes(".")) return () => true;
  const isGlobMatch = picomatch(tidy.flatMap(readingsOf), { dot: true, nonegate: true, noextglob: true, flags: "s" });
  return (path) => {
    const name = path.normalize("NFC");
    // Compared as plain text too: `{{name}}/a.py` is a path as well as a glob.
    return [name, ...foldersAbove(name)].some((part) => tidy.includes(part) || isGlobMatch(part));
  };
}

/** Brackets are a class in `[Tt]ests` and a name in `app/[id]`, so both readings count. */
function readingsOf(pattern: string): string[] {
  // picomatch reads these as a regular expression would, so `app/(auth)/*` would protect nothing.
  const escaped = pattern.replace(/[()|+"]/g, "\\$&");
  return [escaped, escaped.replace(/[[\]]/g, "\\$&")];
}

/** A selector is a test's id, or the folder, file, class, suite or parametrised test that holds it. */
export function selectsTest(selector: string, testId: string): boolean {
  const name = selector.replace(/^\.\//, "").replace(/\/$/, "").normalize("NFC");
  const id = testId.normalize("NFC");
  return id === name || ["::", "/", "[", " ["].some((joint) => id.startsWith(name + joint)) || id.endsWith(`::${name}`);
}
