import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts, binding, operandText } from "../../../syntax/precedence.ts";
import {
  calledName,
  isComparison,
  isConstant,
  isLogical,
  isNegation,
  isTested,
  isValue,
} from "../../../syntax/roles.ts";
import { fieldOf, isCall } from "../../../syntax/walk.ts";
import { copyOf, fill, type Generator, type Option, type Site, substitute } from "./edit.ts";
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

/** Truth against being there at all, and an exact bound against a range. */
function closeVariants(node: Syntax, site: Site): Option[] {
  const { dialect } = site;
  const comparison = ([text, weight]: Option): Option => [text, weight, binding.comparison];
  const parts = binaryParts(node);
  if (!parts) {
    const inner = (isNegation(node) && fieldOf(node, "argument")) || node;
    if (isConstant(inner) || isComparison(inner) || isLogical(inner)) return [];
    const templates: Record<string, number> = dialect.isPython
      ? inner === node
        ? { "$ is not None": 0.6, "$ is True": 0.05, "$ is not False": 0.05, "$ > 0": 0.05, "$ >= 0": 0.05 }
        : { "$ is None": 0.6, "$ is False": 0.1, "$ == 0": 0.03 }
      : inner === node
        ? {
            "$ !== undefined": 0.4,
            "$ != null": 0.3,
            "$ !== false": 0.05,
            "$ > 0": 0.05,
            "$ >= 0": 0.05,
            "$ !== -1": 0.05,
          }
        : { "$ === undefined": 0.4, "$ == null": 0.3, "$ === null": 0.1, "$ === false": 0.1 };
    const options = fill(templates, operandText(inner, binding.sum), isCall(inner) ? 0.4 : 1).map(comparison);
    const key = fieldOf(inner, "arguments")?.children[0];
    const table = /\.get$/.test(inner.children[0]?.text ?? "") && fieldOf(inner.children[0], "object");
    if (dialect.isPython && table && key && isValue(key))
      options.push([
        `${operandText(key, binding.sum)} ${inner === node ? "in" : "not in"} ${operandText(table, binding.sum)}`,
        0.3,
        binding.comparison,
      ]);
    return options;
  }
  const left = operandText(parts.left, binding.sum);
  const operator = parts.operator.text;
  const isPositive = /^(is|===?)$/.test(operator);
  const typed = calledName(parts.left) === "type" && fieldOf(parts.left, "arguments")?.children[0];
  if (typed && isPositive) return [[`isinstance(${operandText(typed)}, ${operandText(parts.right)})`, 0.5]];
  const object = /^typeof ([\w.]+) [!=]==? .object.$/.exec(node.text)?.[1];
  if (object) {
    const [joint, level] = isPositive ? ["&&", binding.and] : ["||", binding.or];
    const more = isPositive
      ? [`${object} !== null`, `!Array.isArray(${object})`]
      : [`${object} === null`, `Array.isArray(${object})`];
    return more.map((clause) => [`${node.text} ${joint} ${clause}`, 0.5, level]);
  }
  if (/^(none|null|undefined)$/.test(parts.right.type)) {
    const either = dialect.isPython
      ? []
      : [comparison([isPositive ? dialect.isNothing(left) : dialect.isSomething(left), 0.4])];
    return [isPositive ? negationOf(parts.left, 0.4, site) : copyOf(parts.left, 0.4), ...either];
  }
  if (isPositive && /^\d+$/.test(parts.right.text))
    return [comparison([`${left} <= ${Number(parts.right.text) + 1}`, 0.15])];
  if (!isPositive || parts.right.type !== "string") return [];
  const methods = dialect.isPython ? ["startswith", "endswith"] : ["startsWith", "endsWith", "includes"];
  return methods.map((method) => [`${operandText(parts.left, binding.atom)}.${method}(${parts.right.text})`, 0.06]);
}
