import { times, unique } from "../../../support/collections.ts";
import { literalsIn, type Value, valueOfLiteral } from "../../../syntax/literals.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { shapeOf } from "../../../syntax/shape.ts";
import { ancestors, calleeOf, descendants, fieldOf, isCall, isCollection, isFunction } from "../../../syntax/walk.ts";
import type { AddedCode } from "../../screen/added-code.ts";
import { valuesOf } from "./constants.ts";

export interface Key {
  readonly code: AddedCode;
  readonly node: Syntax;
  readonly value: Value;
}

/** A new branch or table, with the constants that it is keyed on and those that it answers with. */
export interface KeyedSite {
  readonly code: AddedCode;
  readonly keys: readonly Key[];
  readonly answers: readonly Value[];
  /** The lower and the upper bound, where its condition tests a range. */
  readonly range: readonly Key[];
}

const equality = /^(===?|!==?|in|not in|is|is not)$/;
const ordering = /^[<>]=?$/;
const matchers =
  /(^|\.)(startswith|endswith|includes|has|indexOf|find|equals|is|test|match|fullmatch|search|compile|sub|isclose|replace(All)?|get|count|(starts|ends)_with|has(Prefix|Suffix)|contains|equals?(Fold|IgnoreCase)?|DeepEqual|eq|matches!?)$/i;
const branchTypes =
  /_statement$|_declaration$|^(elif_clause|case_clause|switch_case|conditional_expression|ternary_expression|if_expression|match_arm|expression_case|switch_rule|switch_block_statement_group)$/;
const tableHolders =
  /^(assignment|variable_declarator|subscript(_expression)?|attribute|member_expression|for(_in)?_statement|(expression|export)_statement|assignment_expression|composite_literal|(const|static)_item|let_declaration)$/;

export function keyedSites(code: AddedCode): KeyedSite[] {
  const old = new Set((code.before ? descendants(code.before) : []).map(shapeOf));
  const isNew = (node: Syntax): boolean => !old.has(shapeOf(node));
  const constants = new Map(code.nodes.flatMap(constantDefinedBy));
  const keysIn = (nodes: readonly Syntax[]): Key[] =>
    nodes.flatMap(leavesOf).flatMap((leaf) => {
      // What a name is given after it was looked at, as in `if n > 9: n = 9`, is not its value there.
      const defined = constants.get(leaf.text);
      const node = defined && !(defined.start > leaf.start && ancestors(defined).some(isFunction)) ? defined : leaf;
      return valuesOf(node).map((value) => ({ code, node, value }));
    });
  const siteAt = (node: Syntax, keys: Key[], range: Key[] = []): KeyedSite => ({
    code,
    keys,
    range,
    answers: answersOf(node, keys),
  });

  const tests = new Set(code.nodes.filter((node) => isTest(node) && isNew(node)));
  const branches = [...Map.groupBy(tests, branchOf)].filter(
    ([branch, parts]) => parts.some(isOrdering) || !mendsConstant(branch, code),
  );
  const conditions = branches.flatMap(([branch, parts]) => {
    const bounds = keysIn(parts.filter(isOrdering).flatMap(({ children }) => children));
    const [range, ...more] = times(bounds.length % 2 === 0 ? bounds.length / 2 : 0, (at) =>
      bounds.slice(2 * at, 2 * at + 2).sort((a, b) => Number(a.value) - Number(b.value)),
    );
    const keys = keysIn(parts.filter((test) => !isOrdering(test)).flatMap(operandsOf));
    return [siteAt(branch, keys, range), ...more.map((other) => siteAt(branch, [], other))];
  });
  const isTable = (node: Syntax): boolean =>
    isCollection(node) && isLookedUp(node) && !ancestors(node).some((above) => isCollection(above) || tests.has(above));
  const keysOf = (rows: readonly Syntax[]): Key[] => keysIn(rows.flatMap(keysOfRow));
  const tables = unique(code.nodes.flatMap((node) => [node, node.parent ?? node]))
    .filter(isTable)
    .map((table) => {
      const [fresh, kept] = [table.children.filter(isNew), table.children.filter((row) => !isNew(row))];
      const strangers = strangersAmong(keysOf(fresh), keysOf(kept));
      const isNewTable = code.lines.has(table.line) && fresh.length > kept.length;
      return siteAt(table, isNewTable ? keysOf(table.children) : strangers);
    });
  return [...conditions, ...tables].filter(({ keys, range }) => keys.length + range.length > 0);
}

/** A table is meant to grow by rows like those that it has, and not by several with keys of quite another form. */
function strangersAmong(fresh: readonly Key[], kept: readonly Key[]): Key[] {
  const marksOf = ({ value }: Key): string[] => unique([...String(value).replace(/\p{L}/gu, "").replace(/\d/g, "0")]);
  const usual = new Set(kept.flatMap(marksOf));
  const strangers = fresh.filter((key) => marksOf(key).filter((mark) => !usual.has(mark)).length > 1);
  return kept.length > 0 && strangers.length > 1 ? strangers : [];
}

/** A branch that was there, with one constant put right, singles out no more values than it did. */
function mendsConstant(branch: Syntax, { before, after }: AddedCode): boolean {
  const alike = (tree: Syntax | undefined): Syntax[] =>
    (tree ? descendants(tree) : []).filter(({ type }) => type === branch.type);
  const tokensOf = (node: Syntax): Syntax[] =>
    descendants(node, (one) => valueOfLiteral(one) === undefined).filter(
      (one) => one.children.length === 0 || valueOfLiteral(one) !== undefined,
    );
  const kept = new Set(alike(after).map(shapeOf));
  const now = tokensOf(branch);
  return alike(before)
    .filter((old) => !kept.has(shapeOf(old)))
    .map(tokensOf)
    .some((was) => {
      const [changed, more] = was.filter((token, at) => token.text !== now[at]?.text);
      return was.length === now.length && changed && !more && valueOfLiteral(changed) !== undefined;
    });
}

function constantDefinedBy(node: Syntax): [string, Syntax][] {
  if (!/^(assignment|variable_declarator|const_(spec|item)|var_spec)$/.test(node.type)) return [];
  const name = fieldOf(node, "left") ?? fieldOf(node, "name");
  const value = fieldOf(node, "right") ?? fieldOf(node, "value");
  return name && value && valuesOf(value).length > 0 ? [[name.text, value]] : [];
}

export function isTest(node: Syntax): boolean {
  const compares =
    /^(comparison_operator|binary_expression)$/.test(node.type) &&
    node.children.some(({ type }) => equality.test(type) || ordering.test(type));
  return (
    compares ||
    /^(switch_case|case_pattern|expression_case|match_pattern|switch_label)$/.test(node.type) ||
    matchers.test(calleeOf(node))
  );
}

export function isOrdering(test: Syntax): boolean {
  return test.children.some(({ type }) => ordering.test(type));
}

export function branchOf(test: Syntax): Syntax {
  return [test, ...ancestors(test)].find(({ type }) => branchTypes.test(type)) ?? test;
}

function operandsOf(test: Syntax): readonly Syntax[] {
  if (/^(switch|expression)_case$/.test(test.type)) return [fieldOf(test, "value") ?? []].flat();
  if (!isCall(test)) return test.children;
  if (test.type === "macro_invocation") return descendants(test, ({ type }) => !/literal$/.test(type));
  const receiver = fieldOf(test, "object") ?? fieldOf(test, "function")?.children[0];
  // Go has functions where the others have methods: `strings.HasPrefix(text, "key")`.
  const taken = /^(strings|bytes|slices|reflect|Objects|Arrays)$/.test(receiver?.text ?? "") ? 2 : 1;
  return [receiver ?? [], fieldOf(test, "arguments")?.children.slice(0, taken) ?? []].flat();
}

/** The last part of a row is its answer. */
function keysOfRow(row: Syntax): readonly Syntax[] {
  const parts =
    /^(pair|keyed_element)$/.test(row.type) || isCollection(row)
      ? row.children.filter(({ type }) => type !== ":")
      : [row];
  return parts.length > 1 ? parts.slice(0, -1) : parts;
}

/** Looks inside collections and patterns, and inside calls such as `date(2024, 3, 29)` that only build a value. */
function leavesOf(node: Syntax): Syntax[] {
  const isBuilder = node.type === "new_expression" || /^([A-Z]\w*\.|datetime\.)?\w+$/.test(calleeOf(node));
  const built = isBuilder ? fieldOf(node, "arguments")?.children.flatMap(leavesOf) : undefined;
  if (built?.every((leaf) => valuesOf(leaf).length > 0)) return built;
  return isCollection(node) || /_pattern$|^(pair|expression_list|composite_literal)$/.test(node.type)
    ? node.children.flatMap(leavesOf)
    : [node];
}

/** A collection that is only returned or passed on is output, and no table. */
function isLookedUp({ parent }: Syntax): boolean {
  const wrapper = fieldOf(parent?.parent, "constructor") ?? fieldOf(parent?.parent, "function");
  return (
    /^(Map|Set|frozenset|set|(frozen)?dict|Object\.freeze)$/.test(wrapper?.text ?? "") ||
    tableHolders.test(parent?.type ?? "")
  );
}

/** What it raises is a message for people, and no answer. */
function answersOf(site: Syntax, keys: readonly Key[]): Value[] {
  const body = fieldOf(site, "consequence") ?? (site.type === "conditional_expression" ? site.children[0] : site);
  const keyNodes = new Set(keys.map(({ node }) => node));
  const isThrown = (node: Syntax): boolean =>
    ancestors(node).some(({ type }) => /^(raise|throw)_statement$/.test(type));
  return literalsIn(body ?? site)
    .filter(({ node }) => !isThrown(node) && !keyNodes.has(node))
    .map(({ value }) => value);
}
