import { isMember } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binding, bindingOf, operandText } from "../../../syntax/precedence.ts";
import { isNegation, isValue, memberNameOf } from "../../../syntax/roles.ts";
import { descendants, fieldOf, isFunction } from "../../../syntax/walk.ts";
import { copyOf, type Option, type Site } from "./edit.ts";

export function negationOf(node: Syntax, weight: number, { dialect }: Site): Option {
  const inner = isNegation(node) && fieldOf(node, "argument");
  if (inner) return copyOf(inner, weight);
  const level = dialect.isPython ? binding.not : binding.unary;
  return [`${dialect.not}${operandText(node, Math.max(level, binding.sum))}`, weight, level];
}

export interface Predicates {
  /** That a value is fit for use. */
  readonly sound: readonly Option[];
  /** That it is missing, empty or out of range. */
  readonly unsound: readonly Option[];
  /** Conditions from nearby, and comparisons of two variables. */
  readonly other: readonly Option[];
}

/** Conditions that could be tested near a node. None holds a literal from a test, so none can single out its input. */
export function predicatesNear(focus: Syntax, site: Site): Predicates {
  const { scope, dialect, clues } = site;
  const inFocus = descendants(focus, (node) => !isFunction(node) && !/block$/.test(node.type)).filter(
    (node) => isValue(node) && node.line === node.endLine,
  );
  const isLocal = (node: Syntax): boolean => scope.variables.some(({ text }) => text === node.text);
  const used = inFocus.filter((node) => isLocal(node) || isMember(node)).slice(0, 6);
  const subjects = [
    ...used.map((node) => ({ node, text: node.text, weight: 1 })),
    ...scope.variables
      .filter(({ text }, rank) => rank < 12 || clues.words.has(text.replace(/^.*\./, "")))
      .slice(0, 18)
      .filter(({ text }) => !used.some((node) => node.text === text))
      .map((other) => ({
        ...other,
        weight: clues.words.has(other.text.replace(/^\w+\./, "")) ? Math.max(0.3, other.weight) : other.weight * 0.4,
      })),
    ...scope.phrases
      .filter(({ node, text }) => isMember(node) && !isLocal(node) && !focus.text.includes(text))
      .slice(0, 4)
      .map((other) => ({ ...other, weight: other.weight * 0.25 })),
  ];
  const [sound, unsound, other]: [Option[], Option[], Option[]] = [[], [], []];
  const pair = (good: string, bad: string, weight: number): void => {
    sound.push([good, weight, binding.comparison]);
    unsound.push([bad, weight, binding.comparison]);
  };
  for (const { node, text, weight } of subjects) {
    sound.push([text, weight]);
    unsound.push([`${dialect.not}${text}`, weight, dialect.isPython ? binding.not : binding.unary]);
    pair(dialect.isSomething(text), dialect.isNothing(text), weight * (clues.metNothing ? 2.5 : 0.6));
    const [number, sized] = [scope.chanceOf(node, "number") ** 2, scope.chanceOf(node, "collection", "text") ** 2];
    pair(`${text} > 0`, `${text} <= 0`, weight * number * 0.3);
    pair(`${text} >= 0`, `${text} < 0`, weight * number * 0.3);
    pair(`${text} ${dialect.differs} 0`, `${text} ${dialect.equals} 0`, weight * number * 0.3);
    pair(`${text} > 1`, `${text} <= 1`, weight * number * 0.08);
    pair(`${dialect.lengthOf(text)} > 1`, `${dialect.lengthOf(text)} <= 1`, weight * sized * 0.08);
    if (dialect.isPython) {
      pair(`isinstance(${text}, str)`, `not isinstance(${text}, str)`, weight * 0.05);
      continue;
    }
    pair(`${text}.length > 0`, `${text}.length === 0`, weight * sized * 0.6);
    pair(`${text} !== undefined`, `${text} === undefined`, weight * 0.4);
    pair(`${text} !== null`, `${text} === null`, weight * 0.2);
    pair(`Array.isArray(${text})`, `!Array.isArray(${text})`, weight * 0.06);
    for (const type of ["string", "object", "function", "number"].map(dialect.quoted))
      pair(`typeof ${text} === ${type}`, `typeof ${text} !== ${type}`, weight * 0.03);
  }
  for (const lookup of inFocus.filter(({ type, children }) => /^subscript/.test(type) && children.length === 2)) {
    const [whole = "", key = ""] = lookup.children.map((part) => operandText(part, binding.sum));
    if (lookup.children[1]?.type === "slice") continue;
    const weight = clues.missedItem ? 6 : dialect.isPython ? 0.4 : 1.5;
    pair(
      `${key} < ${dialect.lengthOf(whole)}`,
      `${key} >= ${dialect.lengthOf(whole)}`,
      /^["'-]/.test(key) ? 0 : weight,
    );
    if (dialect.isPython) pair(`${key} in ${whole}`, `${key} not in ${whole}`, weight);
  }
  for (const access of inFocus.filter(
    (node) => dialect.isPython && clues.missingMembers.includes(memberNameOf(node)?.text ?? ""),
  )) {
    const check = `hasattr(${access.children[0]?.text}, ${dialect.quoted(memberNameOf(access)?.text ?? "")})`;
    pair(check, `not ${check}`, clues.metNothing ? 0.1 : 1.5);
  }
  for (const a of subjects.slice(0, 5)) {
    for (const b of subjects.slice(0, 8).filter(({ text }) => text !== a.text)) {
      const [weight, isNumber] = [0.1 * a.weight * b.weight, scope.chanceOf(a.node, "number")];
      const relate = (operator: string, right: string, fit: number): void =>
        void other.push([`${a.text} ${operator} ${right}`, weight * fit, binding.comparison]);
      for (const operator of ["<", "<=", ">", ">="])
        relate(operator, b.text, isNumber * scope.chanceOf(b.node, "number"));
      for (const operator of [dialect.equals, dialect.differs])
        relate(operator, b.text, scope.likeness(a.node, b.node));
      const isCollection = scope.chanceOf(b.node, "collection") ** 2;
      relate("<", dialect.lengthOf(b.text), isNumber * isCollection);
      if (dialect.isPython) for (const operator of ["in", "not in"]) relate(operator, b.text, isCollection);
    }
  }
  for (const { node, weight } of scope.conditions.filter(({ text }) => !focus.text.includes(text)).slice(0, 14))
    other.push(copyOf(node, weight), negationOf(node, weight * (bindingOf(node) === binding.atom ? 0.7 : 0.3), site));
  // Python's `not` is the one prefix that binds looser than a comparison.
  const loosen = ([text, weight, own]: Option): Option => [text, weight, text.startsWith("not ") ? binding.not : own];
  return { sound, unsound: unsound.map(loosen), other };
}

export function scaled(options: readonly Option[], factor: number): Option[] {
  return options.map(([text, weight, own]) => [text, weight * factor, own]);
}

export function likeliest(options: readonly Option[], most: number): Option[] {
  return options.toSorted((a, b) => b[1] - a[1]).slice(0, most);
}
