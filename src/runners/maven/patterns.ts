import { globMatcher, inBoundedTime, longestPattern } from "../matching.ts";

const usualIncludes = ["**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"];
const usualExcludes = ["**/*$*"];

/** Picks the classes that Surefire takes, given its `includes` and `excludes`, by paths such as `a/BTest.class`. */
export function surefireFilter(
  includes: readonly string[],
  excludes: readonly string[],
): (paths: readonly string[]) => string[] {
  const listed = split(includes);
  const wanted = listed.filter((pattern) => !pattern.startsWith("!"));
  const negated = listed.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const included = (listed.length === 0 ? usualIncludes : wanted.length === 0 ? ["*"] : wanted).map(matcherOf);
  // Leaving out one method must not leave out its class.
  const unwanted = [...(split(excludes).length > 0 ? split(excludes) : usualExcludes), ...negated];
  const excluded = unwanted.filter((pattern) => !pattern.includes("#")).map(matcherOf);
  const isTaken = (path: string): boolean =>
    included.some((matches) => matches(path)) && !excluded.some((matches) => matches(path));
  return (paths) => inBoundedTime([...includes, ...excludes], () => paths.filter(isTaken));
}

function split(patterns: readonly string[]): string[] {
  return patterns
    .flatMap((text) => text.match(/!?%regex\[.{0,1000}?\](?=\s*(,|$))|[^,\s][^,]*/g) ?? [])
    .map((text) => text.trim());
}

function matcherOf(pattern: string): (path: string) => boolean {
  const expression = pattern.length > longestPattern ? undefined : /^%regex\[([^#]*?)(#.*)?\]$/.exec(pattern)?.[1];
  if (expression !== undefined) {
    try {
      const regex = new RegExp(`^(?:${expression})$`);
      return (path) => regex.test(path);
    } catch {
      // Java's syntax goes further than JavaScript's. Such a pattern matches nothing, on the base and the patch alike.
      return () => false;
    }
  }
  const stem = pattern
    .replace(/#.*/, "")
    .replace(/\.(java|class|\*)$/, "")
    .replace(/[.\\]/g, "/")
    .replace(/\/$/, "/**");
  const glob = stem.replace(/^\/+/, "").replace(/[[\]{}()!+@|"]/g, "\\$&") || "*";
  const matches = globMatcher([`**/${glob}`]);
  return (path) => matches(path.replace(/\.class$/, ""));
}
