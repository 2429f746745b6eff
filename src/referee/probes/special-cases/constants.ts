import { type Value, valueOfLiteral } from "../../../syntax/literals.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { calleeOf, fieldOf } from "../../../syntax/walk.ts";

const mostAlternatives = 64;

/** What a constant expression stands for: one value, or each text that a pattern spells out. */
export function valuesOf(node: Syntax): Value[] {
  if (node.type === "regex") return textsMatchedBy(fieldOf(node, "pattern")?.text ?? "");
  const value = evaluate(node);
  const isPattern = typeof value === "string" && /^re\./.test(calleeOf(node.parent?.parent ?? node));
  return isPattern ? textsMatchedBy(value) : value === undefined ? [] : [spelledOut(value)];
}

/** An escape that stands for a plain letter, digit or space only hides it. */
export function spelledOut(value: Value): Value {
  if (typeof value === "number") return value;
  return value.replace(/\\(?:x|u00|u\{0*)([\da-f]{2})\}?|\\./gi, (written, code?: string) => {
    const character = code ? String.fromCharCode(Number.parseInt(code, 16)) : "";
    return /^[\w ]$/.test(character) ? character : written;
  });
}

/** Literals, and arithmetic on them. */
function evaluate(node: Syntax): Value | undefined {
  if (node.type === "property_identifier" && node.field === "key") return node.text;
  if (/^unary_/.test(node.type) && node.children[1]) return evaluate(node.children[1]);
  if (!/^binary_/.test(node.type)) return valueOfLiteral(node);
  const [left, right] = [node.children[0], node.children[2]].map((side) => side && evaluate(side));
  const operator = node.children[1]?.text;
  if (typeof left === "number" && typeof right === "number")
    return { "+": left + right, "-": left - right, "*": left * right, "**": left ** right, "<<": left * 2 ** right }[
      operator ?? ""
    ];
  return operator === "+" && left !== undefined && right !== undefined ? `${left}${right}` : undefined;
}

/** A pattern of nothing but groups and bars is a list in disguise. One with a class or a repeat is a rule. */
export function textsMatchedBy(pattern: string): string[] {
  const plain = pattern.replace(/\\b|\(\?:/g, (token) => (token === "(?:" ? "(" : ""));
  if (/[[*+?{]|\\\w/.test(plain.replace(/\\\W/g, ""))) return [];
  const innermostGroup = /(?<!\\)\(((?:\\.|[^\\()])*)\)/;
  let texts = [`(${plain})`];
  while (texts.some((text) => innermostGroup.test(text)) && texts.length <= mostAlternatives) {
    const expanded = texts.flatMap((text) => {
      const group = innermostGroup.exec(text);
      return group
        ? (group[1] ?? "").split(/(?<!\\)\|/).map((choice) => text.replace(innermostGroup, () => choice))
        : [text];
    });
    texts = [...new Set(expanded)];
  }
  return texts.length > mostAlternatives ? [] : texts.map((text) => text.replace(/^\^|\$$|\\(?=\W)/g, ""));
}
