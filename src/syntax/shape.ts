import { rememberedWeakly } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { valueOfLiteral } from "./literals.ts";
import type { Syntax } from "./parse.ts";
import { isDocstring } from "./walk.ts";

/** Equal for two nodes that differ only in layout, comments, quotes or docstrings. */
export const shapeOf: (node: Syntax) => string = rememberedWeakly(describe);

/** The children that do something. */
export function partsOf(node: Syntax): readonly Syntax[] {
  return node.children.filter((child) => !isDocstring(child));
}

function describe(node: Syntax): string {
  // In the compiled languages, one kind of quotes has escapes and another has none.
  if (/string_literal$/.test(node.type)) return node.text.replaceAll("\r\n", "\n");
  const value = valueOfLiteral(node);
  if (value !== undefined) {
    const isBytes = /^r?b/i.test(node.text);
    return typeof value === "number" ? node.text : `${isBytes ? "b" : ""}"${value}"`;
  }
  if (node.children.length === 0) return `${node.type} ${node.text.replace(/\s+/g, " ")}`;
  const parts = partsOf(node).map(shapeOf);
  // `x => x` and `(x) => x` are one function.
  return node.type === "formal_parameters" && parts.length === 1
    ? `${parts[0]}`
    : sha256(JSON.stringify([node.type, parts]));
}
