import { createContext, Script } from "node:vm";
import picomatch from "picomatch";
import { once } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";

/** V8 finds an expression too large only when it is first used. */
export const longestPattern = 1000;
const longestMatchingMs = 10_000;
const [context, call] = [once(() => createContext()), once(() => new Script("work()"))];

/** A project's own pattern can backtrack for years, and only `vm` can interrupt that. */
export function inBoundedTime<T>(patterns: readonly string[], work: () => T): T {
  try {
    return call().runInContext(Object.assign(context(), { work }), { timeout: longestMatchingMs });
  } catch (error) {
    if (Object(error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new SetupError(
      "input_too_large",
      `The project's pattern ${shorten(patterns.join(", "), 200)} takes over ${longestMatchingMs / 1000} s to match. Simplify it.`,
    );
  }
}

/** A glob that picomatch refuses, such as an empty one, matches nothing. */
export function globMatcher(globs: readonly string[], options?: picomatch.PicomatchOptions): (name: string) => boolean {
  const matchers = globs.flatMap((glob) => {
    try {
      return [picomatch(glob, { ...options, maxLength: longestPattern })];
    } catch {
      return [];
    }
  });
  return (name) => matchers.some((matches) => matches(name));
}

/** Those of `names` that one of the project's own globs matches. */
export function matching(
  names: Iterable<string>,
  globs: readonly string[],
  options?: picomatch.PicomatchOptions,
): string[] {
  return globs.length === 0 ? [] : inBoundedTime(globs, () => [...names].filter(globMatcher(globs, options)));
}
