import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts, binding, bindingOf, operandText } from "../../../syntax/precedence.ts";
import { isAssignment, isComparison, isLogical } from "../../../syntax/roles.ts";
import { fieldOf } from "../../../syntax/walk.ts";
import { traitByMaking } from "../knowledge/traits.ts";
import { type Edit, type Generator, type Option, overwrite, type Site, substitute } from "./edit.ts";

const boundaries: Readonly<Record<string, string>> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };

/** What each operator is mistaken for, likeliest first. */
const shared = {
  "+": "-,*",
  "-": "+,*,/,%",
  "*": "+,/,-,**",
  "**": "*",
  "&": "|,^",
  "|": "&,^",
  "^": "&,|,**",
  "<<": ">>",
  ">>": "<<",
  "+=": "=,-=,*=",
  "-=": "+=,=",
  "*=": "+=,=,/=",
  "%=": "/=,=",
  "|=": "&=,=,^=",
  "&=": "|=,=,^=",
  "^=": "&=,|=,=",
  "<<=": ">>=",
  ">>=": "<<=",
};
const python: Readonly<Record<string, string>> = {
  ...shared,
  ...{ "<": ">,>=,!=,==", "<=": ">=,==,>,!=", ">": "<,<=,!=,==", ">=": "<=,==,<,!=" },
  ...{ "==": "!=,<=,>=,is,in,<,>", "!=": "==,<,>,is not,not in,<=,>=" },
  ...{ is: "is not,==", "is not": "is,!=", in: "not in,==", "not in": "in,!=", and: "or", or: "and" },
  ...{ "/": "//,*,%,-", "//": "/,%,*", "%": "//,/,*", "/=": "//=,*=", "//=": "/=,%=,*=" },
};
const javascript: Readonly<Record<string, string>> = {
  ...shared,
  ...{ "<": ">,>=,!==,===", "<=": ">=,===,>,!==", ">": "<,<=,!==,===", ">=": "<=,===,<,!==" },
  ...{ "===": "!==,<=,>=,==,<,>", "!==": "===,!=,<,>,<=,>=", "==": "!=,===,<=,>=,<,>", "!=": "==,!==,<,>,<=,>=" },
  ...{ "&&": "||", "||": "&&,??", "??": "||", "||=": "??=,=", "??=": "||=,=", "++": "--", "--": "++" },
  ...{ "/": "*,%,-", "%": "/,*", "/=": "*=,%=", ">>": "<<,>>>", ">>>": ">>" },
};

export const changeOperator: Generator = (node, site) => {
  const { parent, type } = node;
  if (type === "=" && isAssignment(parent)) return accumulate(node, site);
  if (!parent || !/^operators?$/.test(node.field ?? "") || /^unary/.test(parent.type)) return [];
  const others = (site.dialect.isPython ? python : javascript)[type]?.split(",") ?? [];
  // JavaScript does not let `??` mix with the other two, nor `**` follow a sign.
  const mixes = [parent.parent, ...parent.children].some(
    (near) => isLogical(near) || binaryParts(near)?.operator.text === "??",
  );
  const isAllowed = (other: string): boolean =>
    site.dialect.isPython || !(((other === "??" || type === "??") && mixes) || other === "**");
  // `+` joins texts and lists, and `%` formats; no other operator would do there.
  const isJoin =
    /^[+%]$/.test(type) && parent.children.some((side) => /^(text|collection)$/.test(traitByMaking(side) ?? ""));
  if (isJoin) return [];
  const isPresenceTest = /^(none|null|undefined|string)$/.test(parent.children.at(-1)?.type ?? "");
  const boundary = boundaries[type];
  return [
    ...(boundary ? [overwrite("boundary", node, boundary)] : []),
    ...others
      .filter((other) => isAllowed(other) && !(isPresenceTest && /^[<>]/.test(other)))
      .map((other, rank) => overwrite("operator", node, other, 0.6 / (1 + rank))),
  ];
};

function accumulate(equals: Syntax, { scope, dialect }: Site): Edit[] {
  const [target, value] = [fieldOf(equals.parent, "left"), fieldOf(equals.parent, "right")];
  const isSimple = equals.parent?.children.length === 3 && !isAssignment(value) && !isAssignment(equals.parent.parent);
  if (!target || !isSimple || /pattern/.test(target.type)) return [];
  const chance = scope.chanceOf(target, "number", "text", "collection");
  const operators = { "+=": 0.2, "-=": 0.04, "*=": 0.02, "|=": 0.02, ...(dialect.isPython ? {} : { "??=": 0.01 }) };
  return Object.entries(operators).map(([text, weight]) => overwrite("operator", equals, text, weight * chance));
}

export const swapOperands: Generator = (node, site) => {
  const [first, , second, , third] = node.children;
  if (bindingOf(node) === binding.choice && first && second && third) {
    const [condition, then] = site.dialect.isPython ? [second, first] : [first, second];
    const parts = [condition, third, then].map((part) => operandText(part, binding.or)) as [string, string, string];
    return [overwrite("operandOrder", node, site.dialect.choice(...parts))];
  }
  const parts = binaryParts(node);
  if (!parts || (isComparison(node) && parts.operator.text !== "in") || /^[*&^]$/.test(parts.operator.text)) return [];
  const [left, right] = [parts.left, parts.right].map((part) => operandText(part, bindingOf(node) + 1));
  const matters = parts.operator.text !== "+" || site.scope.chanceOf(node, "number") < 1;
  return [
    overwrite("operandOrder", node, `${right} ${parts.operator.text} ${left}`, matters && !isLogical(node) ? 1 : 0.25),
  ];
};

/** `a + b * c` and `(a + b) * c`. */
export const regroup: Generator = (node, site) => {
  const outer = binaryParts(node);
  if (!outer || isComparison(node) || node.text.includes("??")) return [];
  const options = [outer.left, outer.right].flatMap((side): Option[] => {
    const inner = binaryParts(side);
    if (!inner || isLogical(side) !== isLogical(node) || isComparison(side)) return [];
    if (inner.operator.text === outer.operator.text && !/[-/]/.test(inner.operator.text)) return [];
    const tight = (part: Syntax): string => operandText(part, Math.max(bindingOf(node), bindingOf(side)) + 1);
    const [kept, moved] = [inner.operator.text, outer.operator.text];
    const group = (a: Syntax, b: Syntax): string =>
      bindingOf(node) > bindingOf(side) ? `${tight(a)} ${moved} ${tight(b)}` : `(${tight(a)} ${moved} ${tight(b)})`;
    const text =
      side === outer.left
        ? `${tight(inner.left)} ${kept} ${group(inner.right, outer.right)}`
        : `${group(outer.left, inner.left)} ${kept} ${tight(inner.right)}`;
    return [[text, 0.7, bindingOf(side)]];
  });
  return substitute("grouping", node, site, options);
};
