import { isStatement } from "../../../syntax/roles.ts";
import { fieldOf, isFunction } from "../../../syntax/walk.ts";
import { endOfLine, indentOf } from "../source-file.ts";
import { type Edit, type Generator, overwrite, swap } from "./edit.ts";
import { isStep, leaves, neighbour } from "./steps.ts";

/** Past its neighbour, or across the end of a block. */
export const moveStatement: Generator = (node, site) => {
  const { file, dialect } = site;
  const indent = isStep(node) ? indentOf(file, node) : undefined;
  if (indent === undefined) return [];
  const [earlier, later] = [neighbour(node, -1), neighbour(node, 1)];
  const edits: Edit[] = [];
  if (later && isStep(later) && !leaves(later) && indentOf(file, later) === indent && later.endLine - node.line < 12)
    edits.push(swap("placement", site, node, later, 0.5));
  if (node.endLine > node.line) return edits;
  const owner = node.parent?.parent;
  const outer =
    owner && earlier && !later && !isFunction(owner) && isStatement(owner) && owner.endLine <= node.line + 1
      ? indentOf(file, owner)
      : undefined;
  if (dialect.isPython) {
    const margin = { start: node.start - indent.length, end: node.start };
    const innerLast =
      earlier && /^(if|for|while|with)_/.test(earlier.type)
        ? (fieldOf(earlier, "body") ?? fieldOf(earlier, "consequence"))?.children.at(-1)
        : undefined;
    const inner = innerLast && !leaves(innerLast) ? indentOf(file, innerLast) : undefined;
    if (outer !== undefined) edits.push(overwrite("placement", margin, outer, 1));
    if (inner !== undefined) edits.push(overwrite("placement", margin, inner, 0.6));
  } else if (
    outer !== undefined &&
    earlier &&
    owner &&
    node.parent?.end === owner.end &&
    node.parent.type === "statement_block"
  ) {
    const span = { start: endOfLine(file, earlier.end), end: owner.end };
    const isPlain = file.text.slice(span.start, span.end).replace(node.text, "").trim() === "}";
    if (isPlain) edits.push(overwrite("placement", span, ["", `${outer}}`, outer + node.text].join(file.newline), 0.6));
  }
  return edits;
};
