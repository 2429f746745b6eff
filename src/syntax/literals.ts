import type { Syntax } from "./parse.ts";
import { descendants, isDocstring } from "./walk.ts";

export type Value = string | number;

export interface Literal {
  readonly node: Syntax;
  readonly value: Value;
}

/** The value of a number, or of a string with nothing interpolated. Escapes stay as written, but for quotes. */
export function valueOfLiteral(node: Syntax): Value | undefined {
  if (["integer", "float", "number"].includes(node.type)) {
    const value = Number(node.text.replace(/_|n$/g, ""));
    return Number.isNaN(value) ? undefined : value;
  }
  if (/^(int|float|(\w+_)?integer|decimal_floating_point)_literal$/.test(node.type)) {
    const suffix = /^0x/i.test(node.text) ? /_|([iu](\d+|size)|l)$/gi : /_|([iuf](\d+|size)|[lfd])$/gi;
    const value = Number(node.text.replace(suffix, ""));
    return Number.isNaN(value) ? undefined : value;
  }
  if (/string_literal$/.test(node.type)) {
    const inner = /^[bcr]*(#*)("""|["`])(.*)\2\1$/s.exec(node.text)?.[3];
    return inner?.replace(/\\(["'])/g, "$1").replaceAll("\r\n", "\n");
  }
  if (node.type === "concatenated_string") {
    const parts = node.children.map(valueOfLiteral);
    return parts.includes(undefined) ? undefined : parts.join("");
  }
  if (node.type !== "string" && node.type !== "template_string") return undefined;
  if (node.children.some(({ type }) => type === "interpolation" || type === "template_substitution")) return undefined;
  const [open, close] = [node.children[0], node.children.at(-1)];
  const inner = node.text.slice(open?.text.length, -(close?.text.length ?? 0));
  return inner.replace(/\\(["'`])/g, "$1").replaceAll("\r\n", "\n");
}

export function literalsIn(root: Syntax): Literal[] {
  const nodes = descendants(root, (node) => valueOfLiteral(node) === undefined && !isDocstring(node));
  return nodes.flatMap((node) => {
    const value = valueOfLiteral(node);
    return value === undefined ? [] : [{ node, value }];
  });
}
