import { readFileSync } from "node:fs";
import { z } from "zod";

/*
 * One-line bugs from real projects' histories, as references into their releases: none of their code is kept here.
 *
 * A commit is in if its message calls it a fix, it changes or adds exactly one line of source, a release has that line,
 * an earlier one has the old line, and putting the old line back turns the release's suite (of 10 s at most) red.
 * Each project gives its five most recent such commits at most. What the fix looks like plays no part.
 */

const lineNumber = z.int().positive();

const bugSchema = z.strictObject({
  registry: z.enum(["pypi", "npm"]),
  name: z.string(),
  /** The upstream fix. It also names the bug's hidden test. */
  commit: z.string(),
  /** The latest release in which the fixed line stands. */
  fixed: z.strictObject({ version: z.string(), file: z.string(), line: lineNumber }),
  /** Where the buggy line is. Absent if the fix added its line. */
  broken: z.strictObject({ version: z.string(), file: z.string(), line: lineNumber }).optional(),
  /** What its tests import. */
  needs: z.array(z.string()),
  /** Red even with the fix. */
  knownFailures: z.array(z.string()),
  /** Every other test that the bug turns red, and its lines. The search gets the project without them. */
  heldBack: z.array(z.strictObject({ file: z.string(), test: z.string(), from: lineNumber, to: lineNumber })),
});

export type Bug = z.output<typeof bugSchema>;

export const bugs: readonly Bug[] = z
  .array(bugSchema)
  .parse(JSON.parse(readFileSync(new URL("bugs.json", import.meta.url), "utf8")));

export function idOf({ name, commit }: Bug): string {
  return `${name}@${commit}`;
}

/** By package or by id; all of them for an empty list. */
export function chooseBugs(only: readonly string[]): readonly Bug[] {
  return bugs.filter((bug) => only.length === 0 || only.includes(bug.name) || only.includes(idOf(bug)));
}
