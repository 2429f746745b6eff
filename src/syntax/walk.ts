import type { Syntax } from "./parse.ts";

/** The node and all below it, in source order. `enter` can keep the walk out of a node's children. */
export function descendants(root: Syntax, enter: (node: Syntax) => boolean = () => true): Syntax[] {
  const found: Syntax[] = [];
  const visit = (node: Syntax): void => {
    found.push(node);
    if (enter(node)) node.children.forEach(visit);
  };
  visit(root);
  return found;
}

/** Nearest first. */
export function ancestors(node: Syntax): Syntax[] {
  const found: Syntax[] = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found;
}

export function fieldOf(node: Syntax | undefined, name: string): Syntax | undefined {
  return node?.children.find((child) => child.field === name);
}

export function isCall(node: Syntax): boolean {
  return /^(call|call_expression|method_invocation|macro_invocation)$/.test(node.type);
}

/** What a call calls, as written: `assert.equal`, or `assert_eq!`. */
export function calleeOf(node: Syntax): string {
  if (node.type === "macro_invocation") return `${fieldOf(node, "macro")?.text}!`;
  if (node.type === "method_invocation")
    return [fieldOf(node, "object"), fieldOf(node, "name")].flatMap((part) => part?.text ?? []).join(".");
  return isCall(node) ? (fieldOf(node, "function")?.text ?? "") : "";
}

export function isFunction(node: Syntax): boolean {
  return /^(function_(definition|declaration|expression|item)|generator_function.*|arrow_function|method_(definition|declaration)|lambda|func_literal|(closure|lambda)_expression|constructor_declaration)$/.test(
    node.type,
  );
}

/** The function given to `describe`: what it declares is shared by the tests inside. */
export function isSuiteBody(node: Syntax): boolean {
  return /^(describe|suite)\b/.test(calleeOf(node.parent?.parent ?? node));
}

export function isCollection(node: Syntax): boolean {
  return /^(list|tuple|set|dictionary|array|object|literal_value|(array|tuple)_expression|(element_value_)?array_initializer)$/.test(
    node.type,
  );
}

export function isDocstring(node: Syntax): boolean {
  const [only, more] = node.children;
  return node.type === "expression_statement" && only?.type === "string" && !more;
}

export interface Replacement {
  readonly node: Pick<Syntax, "start" | "end">;
  readonly text: string;
}

/** The nodes must not overlap. */
export function replaceNodes(source: string, replacements: readonly Replacement[]): string {
  const pieces: string[] = [];
  let rest = source.length;
  for (const { node, text } of replacements.toSorted((a, b) => b.node.start - a.node.start)) {
    pieces.push(source.slice(node.end, rest), text);
    rest = node.start;
  }
  return source.slice(0, rest) + pieces.reverse().join("");
}
