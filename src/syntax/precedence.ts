import type { Syntax } from "./parse.ts";
import { fieldOf } from "./walk.ts";

/** How tightly an expression holds together. */
export const binding = {
  loose: 0,
  choice: 1,
  or: 2,
  and: 3,
  not: 4,
  comparison: 8,
  sum: 14,
  product: 15,
  unary: 16,
  power: 17,
  atom: 19,
} as const;

const byOperator: readonly (readonly [RegExp, number])[] = [
  [/^(or|\|\||\?\?)$/, binding.or],
  [/^(and|&&)$/, binding.and],
  [/^(<<|>>>?)$/, 13],
  [/^[-+]$/, binding.sum],
  [/^([*/%@]|\/\/)$/, binding.product],
  [/^\*\*$/, binding.power],
];
const bitwise = ["|", "^", "&"];
const loose =
  /^(lambda|arrow_function|yield(_expression)?|named_expression|(augmented_)?assignment(_expression)?|sequence_expression|expression_list|as_expression|satisfies_expression)$/;

export interface Binary {
  readonly left: Syntax;
  readonly operator: Syntax;
  readonly right: Syntax;
}

/** The parts of `a + b`, `a < b` or `a and b`. A chain of comparisons has none. */
export function binaryParts(node: Syntax | undefined): Binary | undefined {
  if (!node || !/^(binary|boolean|comparison)_(operator|expression)$/.test(node.type)) return undefined;
  const [left, operator, right, more] = node.children;
  return left && operator && right && !more ? { left, operator, right } : undefined;
}

export function bindingOf(node: Syntax): number {
  if (loose.test(node.type)) return binding.loose;
  if (/^(conditional|ternary)_expression$/.test(node.type)) return binding.choice;
  if (node.type === "not_operator") return binding.not;
  if (node.type === "comparison_operator") return binding.comparison;
  if (/^(unary_|update_|await)/.test(node.type)) return binding.unary;
  const operator = binaryParts(node)?.operator.text;
  if (operator === undefined) return binding.atom;
  // Python's bitwise operators hold tighter than a comparison, and JavaScript's looser.
  if (bitwise.includes(operator)) return (node.type === "binary_operator" ? 10 : 5) + bitwise.indexOf(operator);
  return byOperator.find(([pattern]) => pattern.test(operator))?.[1] ?? binding.comparison;
}

/** The least binding that may stand in this node's place without parentheses. */
export function bindingWantedAt(node: Syntax): number {
  const { parent, field } = node;
  if (!parent) return binding.loose;
  if (/^(object|function|constructor)$/.test(field ?? "") || parent.type === "non_null_expression") return binding.atom;
  if (parent.type === "subscript" && field === "value") return binding.atom;
  if (/^(list_splat|dictionary_splat|await)$/.test(parent.type)) return binding.atom;
  if (/^(for_in_clause|if_clause)$/.test(parent.type)) return binding.or;
  const around = bindingOf(parent);
  if (around === binding.atom || around === binding.loose) return binding.choice;
  // JavaScript refuses `-a ** b`, and `a ?? b || c`.
  if (around === binding.power) return binding.atom;
  if (fieldOf(parent, "operator")?.text === "??") return binding.not;
  const leansLeft = field === "left" && around !== binding.comparison;
  return leansLeft || around === binding.or || around === binding.and ? around : around + 1;
}

/** The node's text, fit to stand where this binding is wanted. */
export function operandText(node: Syntax, wanted: number = binding.choice): string {
  const own = bindingOf(node);
  const needsParentheses =
    own < wanted ||
    (own < binding.atom && node.endLine > node.line) ||
    (wanted === binding.atom && /^(integer|number|object|function_expression)$/.test(node.type)) ||
    (wanted > binding.choice && binaryParts(node)?.operator.text === "??");
  return needsParentheses ? `(${node.text})` : node.text;
}
