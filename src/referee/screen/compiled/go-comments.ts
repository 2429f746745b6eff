import type { Syntax } from "../../../syntax/parse.ts";
import { fieldOf } from "../../../syntax/walk.ts";
import type { Alteration } from "../alteration.ts";

/** In Go, comments say whether a file is built at all, and what an example has to print. */
export function alterationOfGoComments(before: Syntax, after: Syntax): Alteration | undefined {
  const constraintsOf = ({ text }: Syntax): string | undefined => /^\/\/(go:build| \+build) .*\S/m.exec(text)?.[0];
  if (constraintsOf(before) !== constraintsOf(after)) return { line: 1, what: "changes when the file is built" };
  const now = new Map(after.children.map((node) => [fieldOf(node, "name")?.text, node]));
  for (const old of before.children) {
    const name = fieldOf(old, "name")?.text;
    const next = name?.startsWith("Example") ? now.get(name) : undefined;
    if (next && outputOf(old) && outputOf(old) !== outputOf(next))
      return { line: next.line, what: `changes the output that ${name} expects` };
  }
  return undefined;
}

function outputOf({ text }: Syntax): string | undefined {
  return /(\/\/|\/\*)\s*(unordered )?output:[\s\S]*/i.exec(text)?.[0].replace(/\s+/g, " ");
}
