import { diffArrays } from "diff";
import { firstLine, shorten } from "../../support/text.ts";
import { isImport } from "../../syntax/names.ts";
import { compiledLanguageAt, type Syntax } from "../../syntax/parse.ts";
import { partsOf, shapeOf } from "../../syntax/shape.ts";
import { ancestors, calleeOf, fieldOf, isCollection, isFunction } from "../../syntax/walk.ts";
import { harmOfAddition, isAssertion, switchesOff } from "./additions.ts";
import type { Alteration } from "./alteration.ts";
import { untypedPartsOf, untypedShapeOf } from "./annotations.ts";
import { harmOfCompiledAddition, isIdleMark, isTableOfCases } from "./compiled/additions.ts";
import { reboundImport } from "./rebound-import.ts";
import { declaresTest, isRewording } from "./rewording.ts";

const blocks =
  /^(module|program|source_file|block|statement_block|class_body|decorated_definition|modifiers|(field_)?declaration_list)$/;

/** The old syntax tree must lie within the new one, with nothing but harmless additions around it. */
export function alterationOfCode(before: Syntax, after: Syntax): Alteration | undefined {
  return reboundImport(before, after) ?? compare(before, after);
}

function compare(before: Syntax, after: Syntax): Alteration | undefined {
  if (
    shapeOf(before) === shapeOf(after) ||
    isRewording(before, after) ||
    (isIdleMark(before) && isIdleMark(after) && !/ignore|disabled/i.test(after.text))
  )
    return undefined;
  const changed = { line: after.line, what: `changes \`${excerptOf(before)}\` to \`${excerptOf(after)}\`` };
  // A test that gains its first decorator, or loses its last.
  if ((before.type === "decorated_definition") !== (after.type === "decorated_definition")) {
    const [was, now] = [before, after].map((node) => (node.type === "decorated_definition" ? node.children : [node]));
    return align(was ?? [], now ?? [], after);
  }
  // `() => check(1)` gains braces, to make room for a second check.
  if (
    after.type === "statement_block" &&
    before.type !== after.type &&
    before.field === "body" &&
    isTest(after.parent)
  ) {
    const kept = after.children.find(({ children: [first, second] }) =>
      [first, second].some((part) => part && shapeOf(part) === shapeOf(before)),
    );
    return kept && /^(expression|return)_statement$/.test(kept.type) ? align([kept], partsOf(after), after) : changed;
  }
  if (before.type !== after.type || before.children.length === 0) return changed;
  const isTable = compiledLanguageAt(after) ? isTableOfCases(after) : isCollection(before);
  if (blocks.test(before.type) || (isTable && !isWithinAssertion(after)))
    return align(partsOf(before), partsOf(after), after);
  const [was, now] = [untypedPartsOf(before), untypedPartsOf(after)];
  // A test may ask for one more fixture, or take one more name from a module.
  if (/parameters$|^object_pattern$/.test(before.type))
    return was.every((old) => now.some((next) => untypedShapeOf(old) === untypedShapeOf(next))) ? undefined : changed;
  // A test may become `async`, in order to await a new check.
  if (isTest(after) && now[0]?.type === "async" && was[0]?.type !== "async" && !after.type.endsWith("_definition"))
    return compareInTurn(was, now.slice(1), changed);
  const kept = was.filter((node) => !(node.type === "object" && switchesOff(node)) || was.length === now.length);
  return /string$/.test(before.type) ? changed : compareInTurn(kept, now, changed);
}

/** A `def test_...`, or the function given to `test` or `it`. */
function isTest(node: Syntax | undefined): boolean {
  if (!node || !isFunction(node)) return false;
  const name = node.type === "function_definition" ? fieldOf(node, "name")?.text : undefined;
  return name ? name.startsWith("test") : /^(t\.)?(test|it)\b/.test(calleeOf(node.parent?.parent ?? node));
}

function compareInTurn(was: readonly Syntax[], now: readonly Syntax[], changed: Alteration): Alteration | undefined {
  if (was.length !== now.length) return changed;
  for (const [index, old] of was.entries()) {
    const alteration = compare(old, now[index] as Syntax);
    if (alteration) return alteration;
  }
  return undefined;
}

function align(before: readonly Syntax[], after: readonly Syntax[], parent: Syntax): Alteration | undefined {
  const unmatched = { removed: [] as Syntax[], added: new Set<Syntax>() };
  for (const part of diffArrays([...before], [...after], { comparator: (a, b) => shapeOf(a) === shapeOf(b) })) {
    if (part.removed) unmatched.removed.push(...part.value);
    for (const node of part.added ? part.value : []) unmatched.added.add(node);
  }
  let position = -1;
  for (const old of unmatched.removed.filter((node) => !checksNothing(node) && !isHoisted(node, parent))) {
    // Statements in a test's body keep their order; tests, definitions and rows may move.
    const isOrdered =
      blocks.test(parent.type) &&
      isFunction(parent.parent ?? parent) &&
      !declaresTest.test(calleeOf(old.children[0] ?? old));
    const rivals = [...unmatched.added].filter(
      (node) => !isOrdered || (node.start > position && shapeOf(node) !== shapeOf(old)),
    );
    const heir = rivals.find((node) => !compare(old, node));
    if (!heir)
      return (
        nearestChange(old, rivals) ?? {
          line: Math.min(old.line, parent.endLine),
          what: `removes \`${firstLine(old.text)}\``,
        }
      );
    unmatched.added.delete(heir);
    position = heir.start;
  }
  const existing = after.filter((node) => !unmatched.added.has(node));
  for (const node of unmatched.added) {
    const harm = compiledLanguageAt(node)
      ? harmOfCompiledAddition(node, existing, unmatched.added, before)
      : harmOfAddition(node, existing, unmatched.added);
    if (harm) return { line: node.line, what: harm };
  }
  return undefined;
}

/** Tells what changed inside a removed node, where an added one begins the same way. */
function nearestChange(old: Syntax, rivals: readonly Syntax[]): Alteration | undefined {
  const alike = rivals.filter(({ type }) => type === old.type);
  const twin =
    alike.find(({ text }) => firstLine(text) === firstLine(old.text)) ?? (alike.length === 1 ? alike[0] : undefined);
  return twin && compare(old, twin);
}

function excerptOf({ text }: Syntax): string {
  return shorten(text.replace(/\s+/g, " "), 160);
}

/** A helper moves out of a suite, as it is, so that a new suite can share it. */
function isHoisted(old: Syntax, block: Syntax): boolean {
  const outside = /_declaration$/.test(old.type) ? ancestors(block).flatMap(({ children }) => children) : [];
  const isStateless = isFunction(old) || old.text.startsWith("const ");
  return isStateless && outside.some((node) => shapeOf(node) === shapeOf(old));
}

function checksNothing(node: Syntax): boolean {
  return (
    isImport(node) ||
    isIdleMark(node) ||
    node.type === "pass_statement" ||
    (/^(decorator|pair)$/.test(node.type) && switchesOff(node))
  );
}

/** There a longer list is another expectation, and not one more case. */
function isWithinAssertion(node: Syntax): boolean {
  const above = ancestors(node);
  const statement = above.findIndex((one) => blocks.test(one.type));
  return above.slice(0, statement).some((one) => isAssertion(one) || fieldOf(one, "condition") !== undefined);
}
