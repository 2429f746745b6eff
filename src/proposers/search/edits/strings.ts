import { unique } from "../../../support/collections.ts";
import { valueOfLiteral } from "../../../syntax/literals.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { isTested, isValue } from "../../../syntax/roles.ts";
import { isDocstring } from "../../../syntax/walk.ts";
import { type Edit, type Generator, insert, overwrite, substitute } from "./edit.ts";
import { similarity } from "./names.ts";

export function isStringText({ type, parent }: Syntax): boolean {
  return (type === "string_content" || type === "string_fragment") && !(parent?.parent && isDocstring(parent.parent));
}

/** Whether these characters could go between the string's quotes as they are. */
function fitsIn(string: Syntax | undefined, text: string): boolean {
  const bare = text.replace(/\\[^xuUN]/g, "");
  const isTemplate = /^(`|r?fr?["'])/i.test(string?.text ?? "");
  return !bare.includes(string?.text.at(-1) ?? "") && !/[\\\n\r]/.test(bare) && !(isTemplate && /[{}]/.test(bare));
}

export const changeText: Generator = (node, { clues, file }) => {
  if (!isStringText(node) || node.text.length > 300) return [];
  const { text, parent } = node;
  const to = (other: string, weight: number): Edit[] =>
    other !== "" && fitsIn(parent, other) ? [overwrite("text", node, other, weight)] : [];
  const reworded = clues.rewordings.flatMap(([from, other]) =>
    text.includes(from)
      ? to(
          text.replace(from, () => other),
          Math.min(1, 0.15 * from.length),
        )
      : [],
  );
  const nearby = file.nodes.filter(
    (other) => Math.abs(other.line - node.line) < 40 && isStringText(other) && other.text.length < 40,
  );
  // A whole result copied from the test would be no fix.
  const isResult = parent?.parent?.type === "return_statement";
  const suggested = clues.strings.filter((other) => !isResult || similarity(text, other) > 0.6);
  const small = [
    text.toLowerCase(),
    text.toUpperCase(),
    text.trim(),
    `${text} `,
    ` ${text}`,
    `${text}\\n`,
    text.slice(1),
    text.slice(0, -1),
    text.replaceAll("-", "_"),
    text.replaceAll("_", "-"),
  ];
  return [
    ...reworded,
    ...suggested.flatMap((other) => to(other, 0.004 + 0.5 * similarity(text, other) ** 4)),
    ...unique(nearby.map((other) => other.text))
      .slice(0, 30)
      .flatMap((other) => to(other, 0.01 + 0.1 * similarity(text, other) ** 2)),
    ...small.flatMap((other) => to(other, 0.012)),
  ];
};

/** The prefix of a Python string, and how a value is shown in one. */
export const changeStringForm: Generator = (node, site) => {
  if (!site.dialect.isPython) {
    const isMeantAsTemplate = node.type === "string" && isValue(node) && /^[^`]*\$\{[\w.]+\}[^`]*$/.test(node.text);
    return isMeantAsTemplate ? [overwrite("text", node, `\`${node.text.slice(1, -1)}\``)] : [];
  }
  if (node.type === "interpolation" && node.children.length === 1) return [insert("text", node.end - 1, "!r", 0.05)];
  if (node.type === "type_conversion") return [overwrite("text", node, "", 0.1)];
  if (node.type !== "string" || !isValue(node) || isTested(node) || valueOfLiteral(node) === undefined) return [];
  if (node.text.startsWith("b")) return substitute("text", node, site, [[node.text.slice(1), 0.1]]);
  if (!/^["']/.test(node.text)) return [];
  return substitute("text", node, site, [
    [`f${node.text}`, /\{[a-z_][\w.]*\}/i.test(node.text) && node.field !== "object" ? 1 : 0],
    [`r${node.text}`, node.text.includes("\\") ? 0.05 : 0],
    [`b${node.text}`, site.clues.words.has("bytes") && /^[ -~]*$/.test(node.text) ? 0.3 : 0],
    [node.text.replace("%s", "%r"), 0.05],
    [node.text.replace("%r", "%s"), 0.05],
    [node.text.replace("%d", "%s"), 0.1],
  ]);
};
