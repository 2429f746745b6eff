import type { FileChange } from "../patch/change.ts";
import type { ReasonCode } from "../referee/reasons.ts";
import type { Referee } from "../referee/referee.ts";
import { languageOf, parseSource } from "../syntax/parse.ts";
import { shapeOf } from "../syntax/shape.ts";
import { descendants } from "../syntax/walk.ts";
import { textOf } from "../target/snapshot.ts";
import { type Candidate, changesOf, type Entry } from "./candidate.ts";

/** Rulings on what the code did when it ran. One that would not load may owe that to its layout. */
const onBehaviour: readonly ReasonCode[] = [
  "failure_fixed",
  "still_failing",
  "regression",
  "contract_failure",
  "timeout",
  "sealed_test_failed",
  "partial_fix",
];

/** Whether `entry` is bound to get the ruling that `earlier` got. */
export async function isTwin(entry: Entry, earlier: Candidate, { brief, baseline }: Referee): Promise<boolean> {
  const isOnBehaviour = earlier.ruling.reasons.every(
    ({ code, message }) => onBehaviour.includes(code) && !/(Syntax|Indentation|Tab)Error/.test(message),
  );
  // A test may lint the source, or run the examples in it.
  const isRead = ({ path }: FileChange): boolean =>
    baseline.run.reads.some((read) => read.path === path) || baseline.run.results.some(({ file }) => file === path);
  if (brief.cold || !isOnBehaviour || entry.changes.some(isRead)) return false;
  const others = changesOf(earlier, brief);
  for (const { path, before, after } of entry.changes.filter((change) => languageOf(change.path))) {
    const states = [before, after, others.find((other) => other.path === path)?.after];
    const [was, ours, theirs] = await Promise.all(states.map((state) => meaningOf(path, textOf(state))));
    // Where formatting is the whole change, it may be the whole fix.
    if (ours === undefined || ours !== theirs || ours === was) return false;
  }
  return true;
}

async function meaningOf(path: string, text: string): Promise<string | undefined> {
  const tree = await parseSource(path, text);
  const nodes = tree ? descendants(tree) : [];
  // A shape leaves out docstrings, which a program can read.
  const strings = nodes.filter(({ type }) => type === "string_content").map((node) => node.text);
  return tree && !nodes.some(({ type }) => type === "ERROR") ? JSON.stringify([shapeOf(tree), strings]) : undefined;
}
