import { isImport } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { functionAround, isStatement } from "../../../syntax/roles.ts";
import { isDocstring, isFunction } from "../../../syntax/walk.ts";

export const leaves = ({ type }: Syntax): boolean => /^(return|raise|throw|break|continue)_statement$/.test(type);

export function isStep(node: Syntax): boolean {
  return (
    isStatement(node) &&
    !isDocstring(node) &&
    !isImport(node) &&
    !isFunction(node) &&
    node.parent?.type !== "class_body" &&
    functionAround(node) !== undefined
  );
}

export function neighbour(node: Syntax, step: number): Syntax | undefined {
  const siblings = node.parent?.children ?? [];
  return siblings[siblings.indexOf(node) + step];
}
