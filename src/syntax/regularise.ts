import type { Draft, Syntax } from "./node.ts";

/** Gives a Go, Rust or Java tree the forms that the other grammars have, so that one set of rules reads them all. */
export function regularise(node: Draft, source: string): Syntax {
  const children = node.children.flatMap(unwrapped);
  const holdsItems = /^(source_file|declaration_list|block)$/.test(node.type);
  node.children = holdsItems ? withAttributesJoined(children, source) : children;
  for (const child of node.children) Object.assign(regularise(child, source), { parent: node });
  return node;
}

/** Go wraps statements, elements and lone expressions in nodes that say nothing. */
function unwrapped(node: Syntax): readonly Syntax[] {
  if (node.type === "statement_list") return node.children;
  const [only, more] = node.children;
  const isWrapper = only && !more && /^(literal_element|expression_list)$/.test(node.type);
  return isWrapper ? [Object.assign(only, { field: node.field })] : [node];
}

/** Rust's attributes stand beside their item, where Python's decorators are one with it. */
function withAttributesJoined(nodes: readonly Syntax[], source: string): Syntax[] {
  const joined: Syntax[] = [];
  let attributes: Syntax[] = [];
  for (const node of nodes) {
    if (node.type === "attribute_item") {
      attributes.push(node);
      continue;
    }
    const [first] = attributes;
    const span = first && { start: first.start, line: first.line, text: source.slice(first.start, node.end) };
    joined.push(span ? { ...node, ...span, type: "decorated_definition", children: [...attributes, node] } : node);
    attributes = [];
  }
  return [...joined, ...attributes];
}
