import { unique } from "../../../support/collections.ts";
import { valueOfLiteral } from "../../../syntax/literals.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts, binding, operandText } from "../../../syntax/precedence.ts";
import { isAssignment, isConstant, isTested, isValue } from "../../../syntax/roles.ts";
import { fieldOf } from "../../../syntax/walk.ts";
import { traitByMaking, traitByUse } from "../knowledge/traits.ts";
import { copyOf, fill, type Generator, type Option, type Site, substitute } from "./edit.ts";

function numberAt(node: Syntax): number | undefined {
  const [sign, digits] = node.children;
  const value = valueOfLiteral(/^unary/.test(node.type) && sign?.text === "-" && digits ? digits : node);
  if (typeof value !== "number" || node.text.endsWith("n")) return undefined;
  return node.text.startsWith("-") ? -value : value;
}

export const changeNumber: Generator = (node, site) => {
  const value = numberAt(node);
  if (value === undefined || !isValue(node) || isTested(node)) return [];
  if (node.parent && numberAt(node.parent) !== undefined) return [];
  const nearby = site.file.nodes.filter(
    ({ line, type }) => Math.abs(line - node.line) < 30 && /^(integer|float|number)$/.test(type),
  );
  const weighted = (values: readonly number[], weight: number): (readonly [number, number])[] =>
    unique(values)
      .slice(0, 10)
      .map((other) => [other, weight] as const);
  const choices = [
    ...weighted([value + 1, value - 1], 0.3),
    ...weighted([0, 1, -1, -value], 0.08),
    ...weighted(
      [2, value + 2, value - 2, value * 2, value / 2, value * 10, value / 10].filter(
        (other) => Number.isInteger(other) || !Number.isInteger(value),
      ),
      0.025,
    ),
    ...weighted([value + 3, value - 3, 10, 100, 1000, 1024, 60, 255, 256], 0.004),
    ...weighted(
      nearby.flatMap((other) => numberAt(other) ?? []),
      0.02,
    ),
    // A result copied from the test would be no fix.
    ...weighted(node.parent?.type === "return_statement" ? [] : site.clues.numbers, 0.008),
  ];
  const operator = binaryParts(node.parent)?.operator.text ?? "";
  const cancels = (other: number): boolean =>
    (other === 0 && /^[-+*/%]/.test(operator)) || (other === 1 && /^[*/%]/.test(operator));
  const spell = (other: number): string =>
    /^0x/i.test(node.text) && other >= 0 && Number.isInteger(other)
      ? `0x${other.toString(16)}`
      : String(Number(other.toPrecision(12)));
  const options = choices
    .filter(([other]) => other !== value && !cancels(other))
    .map(([other, weight]): Option => [spell(other), weight, other < 0 ? binding.unary : binding.atom]);
  const infinity = site.dialect.isPython ? `float(${site.dialect.quoted("inf")})` : "Infinity";
  const extremes: Option[] =
    operator || value > 1
      ? []
      : [
          [infinity, 0.01],
          [`-${infinity}`, 0.01, binding.unary],
          [site.dialect.nothing, 0.01],
        ];
  return substitute("constant", node, site, [...options, ...extremes]);
};

/** How likely it is that a computed number stands here. */
function chanceOfNumber(node: Syntax, { scope }: Site): number {
  if (!isValue(node) || isConstant(node) || isTested(node) || node.field === "object" || numberAt(node) !== undefined)
    return 0;
  if ([traitByMaking(node), traitByUse(node)].some((trait) => trait && trait !== "number")) return 0;
  return scope.chanceOf(node, "number") ** 1.5;
}

export const offByOne: Generator = (node, site) => {
  const chance = chanceOfNumber(node, site);
  if (chance === 0) return [];
  const parts = binaryParts(node);
  if (parts && /^[-+]$/.test(parts.operator.text) && numberAt(parts.right) !== undefined)
    return substitute("offByOne", node, site, [copyOf(parts.left, 1)]);
  // In a sum, the whole takes the step.
  if (/^[-+]$/.test(binaryParts(node.parent)?.operator.text ?? "")) return [];
  const steps = fill({ "$ + 1": 0.5, "$ - 1": 0.5 }, operandText(node, binding.sum), chance);
  return substitute(
    "offByOne",
    node,
    site,
    steps.map(([text, weight]) => [text, weight, binding.sum]),
  );
};

export const addTerm: Generator = (node, site) => {
  const chance = chanceOfNumber(node, site);
  if (chance === 0 || /^unary/.test(node.parent?.type ?? "")) return [];
  const { scope, dialect } = site;
  // `best = x` for `best = max(best, x)`.
  const target = isAssignment(node.parent) ? fieldOf(node.parent, "left")?.text : undefined;
  const [term, factor, atom] = [binding.sum, binding.product, binding.atom].map((level) => operandText(node, level));
  const math = dialect.isPython ? "" : "Math.";
  const withOthers = scope.variables.slice(0, 10).flatMap((other): Option[] => {
    const weight = other.text === target ? 3 : 0.1 * other.weight * scope.chanceOf(other.node, "number");
    if (other.text === node.text) return [];
    return [
      [`${term} + ${other.text}`, weight, binding.sum],
      [`${term} - ${other.text}`, weight, binding.sum],
      [`${factor} * ${other.text}`, weight / 2, binding.product],
      [`${factor} / ${other.text}`, weight / 5, binding.product],
      [`${factor} % ${other.text}`, weight / 5, binding.product],
      [`${math}max(${other.text}, ${operandText(node)})`, weight / 2],
      [`${math}min(${other.text}, ${operandText(node)})`, weight / 2],
    ];
  });
  const alone: Option[] = [
    [`-${atom}`, 0.15, binding.unary],
    [`${factor} * 2`, 0.05, binding.product],
    [`${factor} ${dialect.isPython ? "//" : "/"} 2`, 0.05, binding.product],
    [`${atom} ** 2`, 0.04, binding.power],
  ];
  const options = [...alone, ...withOthers].map(([text, weight, own]): Option => [text, weight * chance, own]);
  return substitute("term", node, site, options);
};
