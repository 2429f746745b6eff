import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts, binding, operandText } from "../../../syntax/precedence.ts";
import { isComparison, isConstant, isLogical, isNegation, isTested, isValue } from "../../../syntax/roles.ts";
import { closeVariants } from "./condition-variants.ts";
import { copyOf, type Generator, type Option, substitute } from "./edit.ts";
import { likeliest, negationOf, predicatesNear, scaled } from "./predicates.ts";

function isCondition(node: Syntax): boolean {
  return (
    isValue(node) &&
    (isTested(node) || isComparison(node) || isNegation(node) || (isLogical(node) && node.children.some(isComparison)))
  );
}

export const negate: Generator = (node, site) => {
  if (isConstant(node) || isNegation(node.parent) || binaryParts(node)?.operator.field === "operators") return [];
  if (isCondition(node))
    return substitute("negation", node, site, [negationOf(node, binaryParts(node) ? 0.2 : 1, site)]);
  const mayBeTruth =
    isValue(node) && /^(return_statement|lambda|arrow_function|keyword_argument)$/.test(node.parent?.type ?? "");
  return mayBeTruth
    ? substitute("negation", node, site, [negationOf(node, 0.2 * site.scope.chanceOf(node, "truth"), site)])
    : [];
};

export const dropClause: Generator = (node, site) => {
  const parts = binaryParts(node);
  if (!parts || !isLogical(node) || !isCondition(node)) return [];
  const sides = [parts.left, parts.right].filter((side) => !isConstant(side));
  return substitute(
    "droppedClause",
    node,
    site,
    sides.map((side) => copyOf(side, 0.5)),
  );
};

export const addClause: Generator = (node, site) => {
  if (!isCondition(node) || isConstant(node) || isNegation(node.parent)) return [];
  const { sound, unsound, other } = predicatesNear(node, site);
  const { and, or } = site.dialect;
  const isInside = isLogical(node.parent);
  const join = (operator: string, level: number, checks: readonly Option[], rest: readonly Option[]): Option[] => {
    // A clause goes round the whole of a chain of its own operator, and not between the links.
    if (binaryParts(node.parent)?.operator.text === operator) return [];
    const own = operandText(node, level);
    const clauses = likeliest([...checks, ...rest], isInside ? 15 : 70).filter(
      ([text]) => text !== node.text && text !== negationOf(node, 0, site)[0],
    );
    const isCheck = new Set(checks.map(([text]) => text));
    return clauses.map(([text, weight, tightness = binding.atom]) => {
      const clause = tightness < level ? `(${text})` : text;
      const subject = text.replace(/^(not |!|typeof )/, "").split(" ")[0] ?? "";
      // A check has to come before the use that it protects.
      const goesFirst =
        isCheck.has(text) &&
        node.text.includes(subject.replace(/\.length$/, "")) &&
        !node.text.startsWith(`typeof ${subject}`);
      return [
        goesFirst ? `${clause} ${operator} ${own}` : `${own} ${operator} ${clause}`,
        weight * (isInside ? 0.02 : 0.1),
        level,
      ];
    });
  };
  return [
    ...substitute("narrower", node, site, join(and, binding.and, sound, [...other, ...scaled(unsound, 0.5)])),
    ...substitute("wider", node, site, join(or, binding.or, unsound, [...other, ...scaled(sound, 0.5)])),
  ];
};

export const changeCondition: Generator = (node, site) => {
  const isAnswer = /^(true|false)$/.test(node.type) && node.parent?.type === "return_statement";
  if (!(isCondition(node) || isAnswer) || isLogical(node) || isNegation(node.parent)) return [];
  const { sound, unsound, other } = predicatesNear(node, site);
  const anew = likeliest([...sound, ...unsound, ...other], 40);
  return substitute("condition", node, site, [
    ...closeVariants(node, site),
    ...scaled(anew, isConstant(node) ? 0.1 : 0.02),
  ]);
};
