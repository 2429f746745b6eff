import { importsIn } from "../../syntax/names.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { shapeOf } from "../../syntax/shape.ts";
import { ancestors, descendants, fieldOf, isFunction } from "../../syntax/walk.ts";
import type { Alteration } from "./alteration.ts";

/** The functions around a node, each by its name or its test's title. */
function scopeOf(node: Syntax): string {
  const labelOf = (one: Syntax): Syntax | undefined => fieldOf(one, "name") ?? one.parent?.children[0];
  const labels = [node, ...ancestors(node)].filter(isFunction).map(labelOf);
  return labels.map((label) => (label && !isFunction(label) ? shapeOf(label) : "")).join(" in ");
}

/** The same name from another module may check far less. */
export function reboundImport(before: Syntax, after: Syntax): Alteration | undefined {
  // What a new test imports for itself is its own affair.
  const oldScopes = new Set(["", ...descendants(before).filter(isFunction).map(scopeOf)]);
  const [was, now] = [importsIn(before), importsIn(after).filter(({ node }) => oldScopes.has(scopeOf(node)))];
  const isSame = (a: (typeof was)[number], b: (typeof was)[number]): boolean =>
    a.name === b.name && a.member === b.member && (a.module === b.module || `${a.module}/strict` === b.module);
  const rebound = now.find(
    (next) =>
      /^\w/.test(next.name) && was.some(({ name }) => name === next.name) && !was.some((old) => isSame(old, next)),
  );
  return rebound && { line: rebound.node.line, what: `imports ${rebound.name} from somewhere else` };
}
