import { binding } from "../../../syntax/precedence.ts";
import { functionAround, isCallee, isInLoop, isStatement } from "../../../syntax/roles.ts";
import { fieldOf, isCall } from "../../../syntax/walk.ts";
import { type Edit, type Generator, overwrite, substitute } from "./edit.ts";

export const changeKeyword: Generator = (node, site) => {
  const { parent, type } = node;
  const { isPython } = site.dialect;
  const to = (text: string, weight: number): Edit[] => [overwrite("keyword", node, text, weight)];
  if (!parent) return [];
  if (type === "break" && parent.children.length === 1)
    return [...to("continue", 0.8), ...to("return", functionAround(node) ? 0.2 : 0)];
  if (type === "return" && parent.children.length === 1 && isInLoop(parent))
    return [...to("continue", 0.5), ...to("break", 0.3)];
  if (type === "continue") return to("break", 0.8);
  if (type === "elif") return to("if", 0.3);
  if (type === "const" && parent.type === "lexical_declaration")
    return to("let", site.clues.words.has("constant") ? 1 : 0);
  if (type === "var") return to("let", 0.05);
  if (/^(in|of)$/.test(type) && parent.type === "for_in_statement") return to(type === "in" ? "of" : "in", 0.3);
  if (type === "if" && parent.type === "if_statement" && isStatement(parent)) {
    const earlier = parent.parent?.children[parent.parent.children.indexOf(parent) - 1];
    const continues = earlier?.type === "if_statement" && !earlier.children.some((part) => part.type === "else_clause");
    const isOpen = continues && (isPython || earlier.text.endsWith("}"));
    return [
      ...to("while", fieldOf(parent, "alternative") ? 0 : 0.1),
      ...to(isPython ? "elif" : "else if", isOpen ? 0.4 : 0),
    ];
  }
  if (type === "while" && parent.type === "while_statement") return to("if", 0.05);
  if (
    type === "yield" &&
    node.children.length === 0 &&
    parent.children.length === 2 &&
    parent.children[1]?.type !== "expression_list"
  )
    return to(isPython ? "yield from" : "yield*", 0.4);
  if (type === "from" && parent.type === "yield")
    return [overwrite("keyword", { start: parent.start, end: node.end }, "yield", 0.4)];
  const isAsync =
    isCall(node) &&
    !/^await/.test(parent.type) &&
    !isCallee(node) &&
    functionAround(node)?.children.some((part) => part.type === "async");
  return isAsync ? substitute("keyword", node, site, [[`await ${node.text}`, 0.5, binding.unary]]) : [];
};
