import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts, binding, operandText } from "../../../syntax/precedence.ts";
import { calledName, isComparison, isConstant, isLogical, isNegation, isValue } from "../../../syntax/roles.ts";
import { fieldOf, isCall } from "../../../syntax/walk.ts";
import { copyOf, fill, type Option, type Site } from "./edit.ts";
import { negationOf } from "./predicates.ts";

/** Truth against being there at all, and an exact bound against a range. */
export function closeVariants(node: Syntax, site: Site): Option[] {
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
