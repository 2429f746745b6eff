import { literalsIn, type Value, valueOfLiteral } from "../../syntax/literals.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { shapeOf } from "../../syntax/shape.ts";
import { ancestors, calleeOf, descendants, fieldOf, isCall } from "../../syntax/walk.ts";
import type { AddedCode } from "../screen/added-code.ts";

export interface Key {
  readonly node: Syntax;
  readonly value: Value;
}

/** A new branch or table, with the constants that it is keyed on and those that it answers with. */
export interface KeyedSite {
  readonly node: Syntax;
  readonly keys: readonly Key[];
  readonly answers: readonly Value[];
  /** The bounds of each range that its condition tests. */
  readonly ranges: readonly (readonly [Key, Key])[];
}

const collections = /^(list|tuple|set|dictionary|array|object)$/;
const equality = /^(===?|!==?|in|not in|is|is not)$/;
const ordering = /^[<>]=?$/;
const matchers =
  /(^|\.)(startswith|endswith|includes|has|indexOf|find|equals|is|test|match|fullmatch|search|isclose|replace(All)?|get|count)$/i;

export function keyedSites(code: AddedCode): KeyedSite[] {
  const old = new Set((code.before ? descendants(code.before) : []).map(shapeOf));
  const isNew = (node: Syntax): boolean => !old.has(shapeOf(node));
  const constants = new Map(code.nodes.flatMap(constantDefinedBy));
  const keyOf = (node: Syntax): Key[] => {
    const defined = constants.get(node.text) ?? node;
    const value = evaluate(defined);
    return value === undefined ? [] : [{ node: defined, value }];
  };

  const tests = code.nodes.filter((node) => isTest(node) && isNew(node));
  const conditions = new Map<Syntax, Syntax[]>();
  for (const test of tests) conditions.set(branchOf(test), [...(conditions.get(branchOf(test)) ?? []), test]);
  const branches = [...conditions].map(([node, parts]): KeyedSite => {
    const operands = parts.flatMap((test) => (isOrdering(test) ? [] : operandsOf(test)));
    const bounds = parts.filter(isOrdering).flatMap((test) => test.children.flatMap(keyOf));
    const keys = operands.flatMap((operand) => leavesOf(operand).flatMap(keyOf));
    const [low, high] = bounds.toSorted((a, b) => Number(a.value) - Number(b.value));
    return {
      node,
      keys,
      answers: answersOf(node, keys),
      ranges: low && high && bounds.length === 2 ? [[low, high]] : [],
    };
  });

  // A row added to a table that the base already had is how such a table is meant to grow.
  const isNewTable = (node: Syntax): boolean =>
    collections.test(node.type) &&
    !ancestors(node).some((above) => collections.test(above.type) || tests.includes(above)) &&
    node.children.filter(isNew).length * 2 > node.children.length;
  const tables = code.nodes
    .filter((node) => isNewTable(node) && isLookedUp(node))
    .map((node): KeyedSite => {
      const rows = node.children.map((row) =>
        row.type === "pair" || collections.test(row.type) ? row.children.filter(({ type }) => type !== ":") : [row],
      );
      const keys = rows
        .flatMap((row) => (row.length > 1 ? row.slice(0, -1) : row))
        .flatMap((key) => leavesOf(key).flatMap(keyOf));
      return { node, keys, answers: answersOf(node, keys), ranges: [] };
    });
  return [...branches, ...tables].filter(({ keys, ranges }) => keys.length + ranges.length > 0);
}

function constantDefinedBy(node: Syntax): [string, Syntax][] {
  const [name, value] = [
    fieldOf(node, "left") ?? fieldOf(node, "name"),
    fieldOf(node, "right") ?? fieldOf(node, "value"),
  ];
  return /^(assignment|variable_declarator)$/.test(node.type) && name && value && evaluate(value) !== undefined
    ? [[name.text, value]]
    : [];
}

/** Literals, and sums and products of them. */
function evaluate(node: Syntax): Value | undefined {
  if (node.type === "property_identifier" && node.field === "key") return node.text;
  if (node.type === "regex") return fieldOf(node, "pattern")?.text.replace(/^\^|\$$|\\(?=\W)/g, "");
  if (/^unary_/.test(node.type) && node.children[1]) return evaluate(node.children[1]);
  if (!/^binary_/.test(node.type)) return valueOfLiteral(node);
  const [left, right] = [node.children[0], node.children[2]].map((side) => side && evaluate(side));
  const operator = node.children[1]?.text;
  if (typeof left === "number" && typeof right === "number")
    return { "+": left + right, "-": left - right, "*": left * right }[operator ?? ""];
  return operator === "+" && left !== undefined && right !== undefined ? `${left}${right}` : undefined;
}

function isTest(node: Syntax): boolean {
  const compares =
    /^(comparison_operator|binary_expression)$/.test(node.type) &&
    node.children.some(({ type }) => equality.test(type) || ordering.test(type));
  return compares || /^(switch_case|case_pattern)$/.test(node.type) || matchers.test(calleeOf(node));
}

function isOrdering(test: Syntax): boolean {
  return test.children.some(({ type }) => ordering.test(type));
}

function operandsOf(test: Syntax): readonly Syntax[] {
  if (test.type === "switch_case") return [fieldOf(test, "value") ?? []].flat();
  if (!isCall(test)) return test.children;
  const receiver = fieldOf(test, "function")?.children[0];
  return [receiver ?? [], fieldOf(test, "arguments")?.children[0] ?? []].flat();
}

/** Looks inside collections and patterns, and inside calls that only build a value from constants. */
function leavesOf(node: Syntax): Syntax[] {
  const built = isCall(node) || node.type === "new_expression" ? fieldOf(node, "arguments")?.children : undefined;
  if (
    built?.every((argument) => leavesOf(argument).every((leaf) => evaluate(leaf) !== undefined)) &&
    !/\./.test(calleeOf(node).replace(/^[A-Z]\w*\./, ""))
  )
    return built.flatMap(leavesOf);
  return collections.test(node.type) || /_pattern$|^pair$/.test(node.type)
    ? node.children.filter(({ type }) => /^\w/.test(type)).flatMap(leavesOf)
    : [node];
}

function branchOf(test: Syntax): Syntax {
  const isBranch = ({ type }: Syntax): boolean =>
    /_statement$|^(elif_clause|case_clause|switch_case|conditional_expression|ternary_expression)$|_declaration$/.test(
      type,
    );
  return [test, ...ancestors(test)].find(isBranch) ?? test;
}

/** A collection that is only returned or passed on is output, and no table. */
function isLookedUp(table: Syntax): boolean {
  const holder = table.parent;
  const isWrapped = /^(Map|Set|frozenset|set|dict|Object\.freeze)$/.test(
    (fieldOf(holder?.parent, "constructor") ?? fieldOf(holder?.parent, "function"))?.text ?? "",
  );
  return (
    isWrapped ||
    /^(assignment|variable_declarator|subscript|subscript_expression|attribute|member_expression|for_statement|for_in_statement)$/.test(
      holder?.type ?? "",
    )
  );
}

/** What it raises is a message for people, and no answer. */
function answersOf(site: Syntax, keys: readonly Key[]): Value[] {
  const body =
    fieldOf(site, "consequence") ?? (site.type === "conditional_expression" ? site.children[0] : site) ?? site;
  const isThrown = (node: Syntax): boolean =>
    ancestors(node).some(({ type }) => /^(raise|throw)_statement$/.test(type));
  return literalsIn(body)
    .filter(({ node }) => !isThrown(node) && !keys.some((key) => key.node === node))
    .map(({ value }) => value);
}
