import { isMember, isName } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts } from "../../../syntax/precedence.ts";
import { calledName, functionAround, isComparison, isLogical, isValue } from "../../../syntax/roles.ts";
import { fieldOf } from "../../../syntax/walk.ts";
import { indentOf } from "../source-file.ts";
import { type Edit, type Generator, insert, overwrite } from "./edit.ts";

const isPlace = (node: Syntax): boolean => isName(node) || isMember(node);

/** An expression whose result goes nowhere. */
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
  const parts = binaryParts(value);
  if (parts && isPlace(parts.left)) {
    const { operator } = parts;
    if (/^===?$/.test(operator.text)) return [overwrite("keyword", operator, "=", 1)];
    if (!isComparison(value) && !isLogical(value)) return [insert("keyword", operator.end, "=", 1)];
  }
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
