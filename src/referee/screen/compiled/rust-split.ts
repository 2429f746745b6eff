import type { FileChange } from "../../../patch/change.ts";
import { parseSource, type Syntax } from "../../../syntax/parse.ts";
import { type Doc, labelOf, type RustFile, readRust } from "../../../syntax/rust-tests.ts";
import { type Replacement, replaceNodes } from "../../../syntax/walk.ts";
import { textOf, withText } from "../../../target/snapshot.ts";
import type { Alteration } from "../alteration.ts";
import { type DoctestSplit, keepsExamples } from "../doctests.ts";
import { alterationOfCode } from "../test-code.ts";

/** Parts a Rust source file's change into that of its code and that of its `#[cfg(test)]` items and doctests. */
export async function splitRustTests(
  change: FileChange,
  patch: readonly FileChange[],
): Promise<DoctestSplit | undefined> {
  const [oldText, newText] = [textOf(change.before), textOf(change.after)];
  const [was, now] = [await readRust(oldText), await readRust(newText)];
  const fingerprint = (file: RustFile): string =>
    JSON.stringify([testCodeOf(file), file.docs.flatMap(({ owner, examples }) => examples.map((one) => owner + one))]);
  // The tests of a new file cannot be built without it, so they reproduce nothing.
  if (!change.before || fingerprint(was) === fingerprint(now)) return undefined;
  return {
    newCodeOldTests: { ...change, after: change.after && withText(change.after, transplant(was, now, newText)) },
    oldCodeNewTests: { ...change, after: withText(change.before, transplant(now, was, oldText)) },
    alteration: (await alterationOfTests(was, now, newText)) ?? (await lostExample(was, now, patch)),
  };
}

function testCodeOf({ containers }: RustFile): string[] {
  return containers.flatMap(({ path, tests }) => tests.map(({ text }) => path + text));
}

/** The host's text with the donor's tests. Each goes where its namesake was, since macros depend on their order. */
function transplant(donor: RustFile, host: RustFile, text: string): string {
  const items = host.containers.flatMap(({ path, end, tests }): Replacement[] => {
    const waiting = Map.groupBy(donor.containers.find((one) => one.path === path)?.tests ?? [], labelOf);
    const inPlace = tests.map((node) => ({ node, text: waiting.get(labelOf(node))?.shift()?.text ?? blank(node) }));
    const rest = [...waiting.values()].flat().map((node) => `\n${node.text}\n`);
    return [...inPlace, { node: { start: end, end }, text: rest.join("") }];
  });
  const donated = Map.groupBy(donor.docs, ({ owner }) => owner);
  const docs = host.docs.flatMap((doc): Replacement[] => {
    const theirs = donated.get(doc.owner)?.shift();
    if (doc.examples.join() === (theirs?.examples ?? []).join()) return [];
    // Some crates refuse to build with an item that has no doc comment.
    return [{ node: doc, text: theirs?.text ?? (doc.owner.endsWith("!") ? "//! .\n" : "/// .\n") }];
  });
  return replaceNodes(text, [...items, ...docs]);
}

/** Keeps the lines below in their places. */
function blank({ text }: Pick<Syntax, "text">): string {
  return text.replace(/[^\n]/g, "");
}

/** Compares the tests alone, each on the line that it has in the file. */
async function alterationOfTests(was: RustFile, now: RustFile, newText: string): Promise<Alteration | undefined> {
  const inOrder = ({ containers }: RustFile): Syntax[] =>
    containers.flatMap(({ tests }) => tests).sort((a, b) => a.start - b.start);
  const kept = inOrder(now).map(
    (node, at, all) => blank({ text: newText.slice(all[at - 1]?.end ?? 0, node.start) }) + node.text,
  );
  const before = await parseSource(
    "tests.rs",
    inOrder(was)
      .map(({ text }) => text)
      .join("\n"),
  );
  const after = await parseSource("tests.rs", kept.join(" "));
  return before?.children.length && after ? alterationOfCode(before, after) : undefined;
}

/** An item may take its doc comment to another file. */
async function lostExample(
  was: RustFile,
  now: RustFile,
  patch: readonly FileChange[],
): Promise<Alteration | undefined> {
  const others = await Promise.all(
    patch.flatMap(({ path, after }) => (path.endsWith(".rs") ? readRust(textOf(after)) : [])),
  );
  const heirsOf = (old: Doc): Doc[] => {
    const own = now.docs.filter(({ owner }) => owner === old.owner);
    return own.length > 0 ? own : others.flatMap(({ docs }) => docs);
  };
  const lost = was.docs.find(
    (old) => old.examples.length > 0 && !heirsOf(old).some(({ examples }) => keepsExamples(old.examples, examples)),
  );
  const name = lost?.owner.endsWith("!") ? "the module" : lost?.owner.split(" ").at(-1);
  return lost && { line: lost.line, what: `changes or removes a doctest of ${name}` };
}
