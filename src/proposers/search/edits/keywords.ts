import { unique } from "../../../support/collections.ts";
import { binding, operandText } from "../../../syntax/precedence.ts";
import { calledName, functionAround, isCallee, isInLoop, isStatement, isValue } from "../../../syntax/roles.ts";
import { fieldOf, isCall } from "../../../syntax/walk.ts";
import { indentOf } from "../source-file.ts";
import { type Edit, type Generator, insert, overwrite, substitute } from "./edit.ts";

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

/** A call whose result goes nowhere. */
export const keepResult: Generator = (node, { dialect, file, scope }) => {
  const [value, more] = node.children;
  if (node.type === "return_statement" && !more && value && functionAround(node)) {
    const results = [
      ...scope.variables.slice(0, 8),
      ...[dialect.yes, dialect.no, "[]", "0"].map((text) => ({ text, weight: 0.4 })),
    ];
    return results.map(({ text, weight }) => insert("missingReturn", value.end, ` ${text}`, 0.1 * weight));
  }
  if (node.type !== "expression_statement" || !value || more || /assign|yield|string|update/.test(value.type))
    return [];
  const home = functionAround(node);
  const subject = fieldOf(fieldOf(value, "function"), "object") ?? fieldOf(value, "arguments")?.children[0];
  const prefix = (text: string, weight: number): Edit => insert("missingReturn", node.start, text, weight);
  const isLast = node.parent?.children.at(-1) === node;
  const isAssignable =
    subject &&
    /^[\p{L}_][\w.]*$/u.test(subject.text) &&
    isValue(subject) &&
    /^(identifier|attribute|member_expression)$/.test(subject.type) &&
    subject.text !== "self";
  const isGenerator =
    home && (dialect.isPython ? /\byield\b/.test(home.text) : home.children.some(({ type }) => type === "*"));
  return [
    ...(home ? [prefix("return ", isLast ? 0.7 : 0.1)] : []),
    ...(isAssignable && indentOf(file, node) !== undefined ? [prefix(`${subject.text} = `, 0.2)] : []),
    ...(isGenerator ? [prefix(dialect.isPython ? "yield from " : "yield* ", 0.4), prefix("yield ", 0.2)] : []),
    ...(/(Error|Exception)$/.test(calledName(value)) ? [prefix(dialect.isPython ? "raise " : "throw ", 2)] : []),
  ];
};

export const changeException: Generator = (node, site) => {
  const { clues, dialect } = site;
  const named = unique([
    ...clues.exceptions,
    ...[...clues.words].filter((word) => /^[A-Z]\w*(Error|Invalid)$/.test(word)),
  ]);
  const others = named.filter(
    (name) => name !== "AssertionError" && !/^(Base)?Exception$/.test(name) && name !== node.text,
  );
  const raised = isCallee(node) ? node.parent : node;
  if (/^(raise|throw)_statement$/.test(raised?.parent?.type ?? "") && node.type === "identifier") {
    const common = dialect.isPython ? ["ValueError", "TypeError"] : ["TypeError", "RangeError"];
    return [
      ...others.map((name) => overwrite("exception", node, name, 0.6)),
      ...common.map((name) => overwrite("exception", node, name, 0.05)),
    ];
  }
  const clause = node.parent?.type === "as_pattern" ? node.parent.parent : node.parent;
  if (clause?.type !== "except_clause" || !isValue(node)) return [];
  // To catch more in a handler that does nothing would only hide the failure.
  const swallows = /^(pass|\.\.\.)$/.test(clause.children.at(-1)?.text ?? "");
  const caught = node.type === "tuple" ? node.children.map(({ text }) => text) : [operandText(node)];
  return others
    .filter((name) => !caught.includes(name))
    .flatMap((name) => [
      ...(swallows ? [] : [overwrite("exception", node, `(${[...caught, name].join(", ")})`, 0.7)]),
      overwrite("exception", node, name, 0.15),
    ]);
};
