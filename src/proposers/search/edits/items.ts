import type { Syntax } from "../../../syntax/parse.ts";
import { binding, bindingOf } from "../../../syntax/precedence.ts";
import { isArgumentList, isValue } from "../../../syntax/roles.ts";
import { type Edit, type Generator, overwrite, type Site, swap } from "./edit.ts";

export const swapItems: Generator = (node, site) => {
  const isSubscript = node.type === "subscript";
  if (
    !isArgumentList(node) &&
    !isSubscript &&
    !/^(tuple|expression_list|pattern_list|(tuple|array)_pattern|array|list|parameters|formal_parameters)$/.test(
      node.type,
    )
  )
    return [];
  const items = node.children.slice(isSubscript ? 1 : 0).filter((item) => isValue(item) || item.type === "identifier");
  if (items.length > 6 || items.some((item) => bindingOf(item) === binding.loose || item.endLine > item.line))
    return [];
  const movable = items.filter(({ text }) => !/^(self|cls)$/.test(text));
  const weight = /parameters$|^(list|array)$/.test(node.type) ? 0.15 : 1;
  return movable.flatMap((first, at) =>
    movable
      .slice(at + 1)
      .map((second, gap) =>
        swap("argumentOrder", site, first, second, (weight * (0.3 + site.scope.likeness(first, second))) / (1 + gap)),
      ),
  );
};

/** Takes an item out of a list, with one of its commas. */
export function removeItem(kind: Edit["kind"], item: Syntax, { file }: Site, weight: number): Edit[] {
  const siblings = item.parent?.children ?? [];
  const [before, after] = [siblings[siblings.indexOf(item) - 1], siblings[siblings.indexOf(item) + 1]];
  const span = after ? { start: item.start, end: after.start } : { start: before?.end ?? item.start, end: item.end };
  const rest = file.text.slice(span.start, item.start) + file.text.slice(item.end, span.end);
  const isAlone = !before && !after && item.parent?.text === `(${item.text})`;
  return isAlone || /^\s*,\s*$/.test(rest) ? [overwrite(kind, span, "", weight)] : [];
}

/** Where an item of a list ends, past any parentheses of its own. */
export function endOfItem(item: Syntax, { file }: Site): number {
  const list = item.parent;
  const limit = !list ? item.end : list.type === "expression_list" ? list.end : list.end - 1;
  return item.end + (/^(\s*\))*/.exec(file.text.slice(item.end, limit))?.[0].length ?? 0);
}
