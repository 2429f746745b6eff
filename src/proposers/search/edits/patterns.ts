import { unique } from "../../../support/collections.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { calledName } from "../../../syntax/roles.ts";
import { ancestors, fieldOf } from "../../../syntax/walk.ts";
import { type Edit, type Generator, insert, overwrite } from "./edit.ts";
import { isStringText } from "./strings.ts";

const piece = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?(?:P?<\w+>|<?[=!]|:)|[*+?]\??|\{\d*,?\d*\}\??|./g;

const alternatives: Readonly<Record<string, readonly string[]>> = {
  "*": ["+", "*?", "?"],
  "+": ["*", "+?", ""],
  "?": ["*", ""],
  "*?": ["*", "+?"],
  "+?": ["+", "*?"],
  ".": ["\\.", "[\\s\\S]"],
  " ": ["\\s", "\\s+", "\\s*"],
  "^": [""],
  $: [""],
  "\\b": [""],
  "\\s": [" ", "[ \\t]"],
  "\\d": ["\\w", "[\\d.]"],
  "\\w": ["[\\w-]", "[\\w.]", "\\S"],
};

function isPattern(node: Syntax): boolean {
  if (node.type === "regex_pattern") return true;
  if (!isStringText(node) || node.endLine > node.line) return false;
  const isGiven = ancestors(node)
    .slice(0, 4)
    .some((above) => /^(compile|match|search|fullmatch|sub|findall|finditer|RegExp)$/.test(calledName(above)));
  return /^r["']/i.test(node.parent?.text ?? "") || (isGiven && !node.text.includes("\\"));
}

/** One change to a regular expression: a quantifier, an anchor, a class, an alternative or a flag. */
export const changePattern: Generator = (node, { clues }) => {
  if (node.type === "regex") {
    const flags = fieldOf(node, "flags")?.text ?? "";
    const toggled = [..."gims"].map((flag) => (flags.includes(flag) ? flags.replace(flag, "") : flags + flag));
    return toggled.map((text) => overwrite("pattern", { start: node.end - flags.length, end: node.end }, text, 0.15));
  }
  if (!isPattern(node)) return [];
  const marks = unique(clues.strings.join("").match(/[-_.+:@$#%~=,; ]/g) ?? []).slice(0, 8);
  const words = unique(
    clues.strings
      .filter((text) => /^[a-z]\w+$/i.test(text))
      .map((word) => (/[A-Z]{2}/.test(node.text) ? word.toUpperCase() : word)),
  );
  const pieces = [...node.text.matchAll(piece)];
  const edits = pieces.flatMap(({ 0: text, index }, at): Edit[] => {
    const span = { start: node.start + index, end: node.start + index + text.length };
    const to = (other: string, weight: number): Edit => overwrite("pattern", span, other, weight);
    const isRepeated = /^[*+?{]/.test(pieces[at + 1]?.[0] ?? "");
    const isClass = text.length > 2 && text.startsWith("[");
    const isAtom = isClass || /^(\\[dwsSWD.]|[). -])$/.test(text);
    const endsChoice = text === ")" && /\|\w+$/.test(node.text.slice(0, index));
    const bounds = /^\{/.test(text) ? [...text.matchAll(/\d+/g)] : [];
    return [
      ...(alternatives[text] ?? [])
        .filter((other) => !isRepeated || !/^$|[*+]$/.test(other))
        .map((other) => to(other, 0.06)),
      ...(isAtom && !isRepeated ? ["?", "+", "*"].map((quantifier) => to(text + quantifier, 0.03)) : []),
      ...(isClass
        ? [...marks, "0-9", "A-Z", "a-z", "\\n", "\\s"]
            .filter((more) => !text.includes(more))
            .map((more) =>
              to(
                text.replace(/(?<!\\)-?\]$/, (end) => more + end),
                0.02,
              ),
            )
        : []),
      ...(endsChoice ? words.slice(0, 20).map((word) => to(`|${word})`, 0.05)) : []),
      ...bounds.flatMap(({ 0: digits, index: from }) =>
        [1, -1]
          .filter((step) => Number(digits) + step >= 0)
          .map((step) => to(text.slice(0, from) + (Number(digits) + step) + text.slice(from + digits.length), 0.05)),
      ),
    ];
  });
  const anchors = [
    ["^", node.start],
    ["\\b", node.start],
    ["$", node.end],
    ["\\b", node.end],
  ] as const;
  const added = anchors.filter(
    ([text, at]) => !(at === node.start ? node.text.startsWith(text) : node.text.endsWith(text)),
  );
  return [...edits, ...added.map(([text, at]) => insert("pattern", at, text, 0.06))].filter(
    ({ start, end, text }) => text !== "" || end - start < node.text.length,
  );
};
