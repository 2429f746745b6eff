import { posix } from "node:path";
import picomatch from "picomatch";
import { foldersAbove } from "../support/places.ts";

/** A pattern is a path or a glob, and one that names a folder covers all below it. */
export function pathMatcher(patterns: readonly string[]): (path: string) => boolean {
  const tidy = patterns.map((pattern) => posix.normalize(pattern).replace(/\/$/, "").normalize("NFC"));
  if (tidy.includes(".")) return () => true;
  const isGlobMatch = picomatch(tidy, { dot: true });
  return (path) => {
    const name = path.normalize("NFC");
    // Compared as plain text too: `app/[id].js` is a path as well as a glob.
    return [name, ...foldersAbove(name)].some((part) => tidy.includes(part) || isGlobMatch(part));
  };
}

/** A selector is a test's id, or the folder, file, class, suite or parametrised test that holds it. */
export function selectsTest(selector: string, id: string): boolean {
  const name = selector.replace(/^\.\//, "").replace(/\/$/, "");
  return id === name || ["::", "/", "[", " ["].some((joint) => id.startsWith(name + joint)) || id.endsWith(`::${name}`);
}
