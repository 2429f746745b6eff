import { isMember } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts, binding, operandText } from "../../../syntax/precedence.ts";
import {
  isArgumentList,
  isComparison,
  isConstant,
  isLogical,
  isNegation,
  isTested,
  isValue,
} from "../../../syntax/roles.ts";
import { fieldOf, isCall, isCollection } from "../../../syntax/walk.ts";
import { copyOf, type Generator, type Option, substitute } from "./edit.ts";
import { cancelsOut, similarity } from "./names.ts";

/** `None`, `True`, `[]` and their like: one for another. */
export const changePlainValue: Generator = (node, site) => {
  const isEmpty = (isCollection(node) && node.children.length === 0) || /^(""|'')$/.test(node.text);
  const isPlain = isEmpty || /^(true|false|none|null|undefined)$/.test(node.type);
  if (!isPlain || !isValue(node) || isTested(node)) return [];
  const { yes, no, nothing, isPython, quoted } = site.dialect;
  if (node.text === yes || node.text === no)
    return substitute("constant", node, site, [
      [node.text === yes ? no : yes, 0.9],
      [nothing, 0.1],
    ]);
  const plain = [nothing, no, yes, "0", "1", quoted(""), "[]", "{}", ...(isPython ? ["()", "set()"] : [])];
  const seeds = /^(list|array)$/.test(node.type)
    ? ["[]", "0", "1", quoted(""), ...site.scope.variables.slice(0, 6).map(({ text }) => text)]
    : [];
  return substitute("constant", node, site, [
    ...plain.map((text): Option => [text, 0.04]),
    ...seeds.map((text): Option => [`[${text}]`, 0.04]),
    ...(isPython ? [] : [["undefined", node.type === "null" ? 0.3 : 0.04] as const]),
  ]);
};

/** A variable or an expression from nearby, in the place of a value of another form. */
export const borrowExpression: Generator = (node, site) => {
  if (!isValue(node) || isTested(node) || node.endLine > node.line || node.text.length > 60) return [];
  const { scope } = site;
  const variables = node.type === "identifier" ? [] : scope.variables.slice(0, 10);
  const options = [...variables, ...scope.phrases.slice(0, 16)]
    .filter(({ text }) => text !== node.text && !losesBehaviour(node, text))
    .filter(
      ({ node: other }) =>
        variables.some((variable) => variable.node === other) || other.start > node.start || other.end < node.end,
    )
    .map(({ node: other, weight }) =>
      copyOf(other, 0.1 * weight * scope.likeness(node, other) * (1 + 8 * similarity(node.text, other.text) ** 2)),
    );
  return substitute("expression", node, site, options);
};

/** `f(x)`, `x.f()`, `x[i]`, `-x` or `x + y` becomes `x`. */
export const unwrap: Generator = (node, site) => {
  if (!isValue(node) || isComparison(node) || isNegation(node) || (isLogical(node) && isTested(node))) return [];
  const options = innerValuesOf(node)
    .filter(
      ([inner]) =>
        isValue(inner) && !isConstant(inner) && !losesBehaviour(node, inner.text) && !/^(self|this)$/.test(inner.text),
    )
    .map(([inner, weight]) => copyOf(inner, weight));
  return substitute("unwrap", node, site, options);
};

/** `pattern.test(text)` is no wrapper round `pattern`: without the call, `text` is never looked at. */
function losesBehaviour(node: Syntax, replacement: string): boolean {
  const [callee, given] = isCall(node) ? node.children : [];
  const dropsCheck = fieldOf(callee, "object")?.text === replacement && given?.children.every(isConstant) === false;
  return dropsCheck || cancelsOut(node, replacement);
}

function innerValuesOf(node: Syntax): (readonly [Syntax, number])[] {
  const [first, second] = node.children;
  const parts = binaryParts(node);
  if (parts)
    return [
      [parts.left, 0.3],
      [parts.right, 0.2],
    ];
  if (isMember(node) && first) return [[first, 0.3]];
  if (/^(unary|await)/.test(node.type) && second) return [[second, 0.8]];
  if (/^(list|array|tuple)$/.test(node.type) && first && !second) return [[first, 0.5]];
  if (!isCall(node) || !isArgumentList(second)) return [];
  const receiver = fieldOf(first, "object");
  const given = second?.children ?? [];
  return [
    ...given.map((argument) => [argument, 0.7 / given.length ** 2] as const),
    ...(receiver ? [[receiver, 0.5] as const] : []),
  ];
}

/** A value for the case that there is none. */
export const addFallback: Generator = (node, site) => {
  const canBeMissing = node.type === "identifier" || isMember(node) || isCall(node);
  if (!canBeMissing || !isValue(node) || isTested(node) || /^(self|this|cls)$/.test(node.text)) return [];
  const { dialect, scope, clues } = site;
  const empties = [
    ["0", scope.chanceOf(node, "number")],
    [dialect.quoted(""), scope.chanceOf(node, "text")],
    ["[]", scope.chanceOf(node, "collection")],
    ["{}", scope.chanceOf(node, "collection", "object")],
  ] as const;
  const others = scope.variables.slice(0, 6).filter(({ text }) => text !== node.text);
  const values = [
    ...empties,
    ...others.map(({ text, weight, node: other }) => [text, 0.3 * weight * scope.likeness(node, other)] as const),
  ];
  const urgency = clues.metNothing ? 0.4 : 0.07;
  const options = values.map(
    ([value, weight]): Option => [`${node.text} ${dialect.or} ${value}`, weight * urgency, binding.or],
  );
  const subject =
    fieldOf(node, "object") ??
    fieldOf(fieldOf(node, "function"), "object") ??
    (isMember(node) ? node.children[0] : fieldOf(node, "arguments")?.children[0]);
  if (
    subject &&
    isValue(subject) &&
    (subject.type === "identifier" || isMember(subject)) &&
    !/^(self|this)$/.test(subject.text)
  ) {
    const weight = clues.metNothing || clues.missedItem ? 0.15 : 0.015;
    for (const value of [dialect.nothing, "0", dialect.quoted(""), subject.text])
      options.push([dialect.choice(subject.text, operandText(node), value), weight, binding.choice]);
  }
  return substitute("fallback", node, site, options);
};
