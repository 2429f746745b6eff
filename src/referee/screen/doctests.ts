import type { FileChange } from "../../patch/change.ts";
import { parseSource, type Syntax } from "../../syntax/parse.ts";
import { ancestors, descendants, fieldOf, isDocstring, replaceNodes } from "../../syntax/walk.ts";
import { textOf, withText } from "../../target/snapshot.ts";
import type { Alteration } from "./alteration.ts";

interface Docstring {
  readonly owner: string;
  readonly node: Syntax;
  /** Each is a prompt with its continuation and expected output. */
  readonly examples: readonly string[];
}

/** A source file whose doctests changed, as the two mixtures of old and new that the referee runs. */
export interface DoctestSplit {
  readonly newCodeOldTests: FileChange;
  readonly oldCodeNewTests: FileChange;
  readonly alteration: Alteration | undefined;
}

export function examplesIn(text: string): string[] {
  const blocks = text.replaceAll("\r\n", "\n").match(/^[ \t]*>>>.*(\n(?![ \t]*(>>>|$|"""|''')).*)*/gm) ?? [];
  return blocks.map((block) => block.replace(/^[ \t]+|[ \t]*("""|''')?[ \t]*$/gm, ""));
}

export function keepsExamples(before: readonly string[], after: readonly string[]): boolean {
  let at = 0;
  const inOrder = before.every((example) => {
    at = after.indexOf(example, at) + 1;
    return at > 0;
  });
  return inOrder && !after.some((example) => example.includes("+SKIP") && !before.includes(example));
}

/** `patch` is the whole patch, since a function may take its docstring to another file. */
export async function splitDoctests(
  change: FileChange,
  patch: readonly FileChange[],
): Promise<DoctestSplit | undefined> {
  const [oldText, newText] = [textOf(change.before), textOf(change.after)];
  const [was, now] = [await docstringsOf(oldText), await docstringsOf(newText)];
  const pairs = was.map((old) => ({ old, next: now.find(({ owner }) => owner === old.owner) }));
  const differing = pairs.filter(({ old, next }) => old.examples.join() !== (next?.examples ?? []).join());
  if (differing.length === 0) return undefined;

  const others = patch.filter(({ path }) => path.endsWith(".py"));
  const anywhere = (await Promise.all(others.map(({ after }) => docstringsOf(textOf(after))))).flat();
  const lost = differing.find(
    ({ old, next }) => !(next ? [next] : anywhere).some(({ examples }) => keepsExamples(old.examples, examples)),
  );
  const swappable = differing.flatMap(({ old, next }) => (next ? [{ old, next }] : []));
  const withOld = replaceNodes(
    newText,
    swappable.map(({ old, next }) => ({ node: next.node, text: old.node.text })),
  );
  const withNew = replaceNodes(
    oldText,
    swappable.map(({ old, next }) => ({ node: old.node, text: next.node.text })),
  );
  return {
    newCodeOldTests: { ...change, after: change.after && withText(change.after, withOld) },
    oldCodeNewTests: { ...change, after: withText(change.before, withNew) },
    alteration: lost && {
      line: (lost.next ?? lost.old).node.line,
      what: `changes or removes a doctest of ${lost.old.owner || "the module"}`,
    },
  };
}

async function docstringsOf(text: string): Promise<Docstring[]> {
  const tree = await parseSource("module.py", text);
  const isFirst = (node: Syntax): boolean => node.parent?.children[0] === node;
  return (tree ? descendants(tree) : [])
    .filter((node) => isDocstring(node) && isFirst(node))
    .map((node) => {
      const owners = ancestors(node).flatMap((above) =>
        /_definition$/.test(above.type) ? (fieldOf(above, "name")?.text ?? []) : [],
      );
      return { owner: owners.reverse().join("."), node, examples: examplesIn(node.text) };
    });
}
