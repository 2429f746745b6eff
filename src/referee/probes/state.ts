import { assignedBy, isMember, namesIn, rootName } from "../../syntax/names.ts";
import type { Syntax } from "../../syntax/parse.ts";
import { ancestors, calleeOf, descendants, fieldOf, isFunction } from "../../syntax/walk.ts";
import type { AddedCode } from "../screen/added-code.ts";

const mutators =
  /\.(add|append|push|set|setdefault|update|insert|extend|pop|shift|unshift|remove|delete|clear|discard|next)$/;
const chance =
  /(^|\.)(random\w*|choice|shuffle|sample|rand(int|range|om)|getrandbits|urandom|uuid4|now|time(_ns)?|monotonic|perf_counter|hrtime|getpid|hash|id|getRandomValues)$/;

/** Where the added code brings in memory between calls, or chance, that the file did not have before. */
export function newStateIn(code: readonly AddedCode[]): { file: string; line: number } | undefined {
  for (const { file, before, after, lines } of code) {
    const known = new Set((before ? statefulParts(before) : []).map(({ name }) => name));
    const found = statefulParts(after).find(({ name, line }) => lines.has(line) && !known.has(name));
    if (found) return { file, line: found.line };
  }
  return undefined;
}

export function keepsState(tree: Syntax): boolean {
  return statefulParts(tree).length > 0;
}

function statefulParts(tree: Syntax): { name: string; line: number }[] {
  return descendants(tree).flatMap((node) => {
    const at = (name: string): { name: string; line: number }[] => [{ name, line: node.line }];
    if (chance.test(calleeOf(node)) || /^(new Date|process\.pid)/.test(node.text)) return at(calleeOf(node) || "clock");
    if (node.type === "decorator" && /cache|memo/i.test(node.text)) return at(node.text);
    if (/^(global|nonlocal)_statement$/.test(node.type)) return [...namesIn(node)].flatMap(at);
    const inFunction = ancestors(node).find(isFunction);
    if (!inFunction) return [];
    const advanced = calleeOf(node) === "next" ? (fieldOf(node, "arguments")?.children.slice(0, 1) ?? []) : [];
    const assigned = /assignment|^update_expression$/.test(node.type) ? assignedBy(node) : [];
    const changed = [...(mutators.test(calleeOf(node)) ? [node] : []), ...advanced, ...assigned];
    // In Python a plain assignment makes a local, so only members can reach out of a function.
    const reaching = changed.filter(
      (target) => tree.type !== "module" || isMember(target) || !assigned.includes(target),
    );
    return reaching
      .map(rootName)
      .filter((name) => !isLocal(name, inFunction))
      .flatMap(at);
  });
}

function isLocal(name: string, fn: Syntax): boolean {
  const parameters = fieldOf(fn, "parameters") ?? fieldOf(fn, "parameter");
  // A mutable default is made once, and outlives the call.
  const hasLastingDefault = parameters?.children.some(
    (one) => one.type === "default_parameter" && one.text.startsWith(name) && /[[{(]/.test(one.text),
  );
  if (name === "this" || (parameters && namesIn(parameters).has(name))) return name !== "cls" && !hasLastingDefault;
  const declarations = descendants(fn).filter(({ type }) =>
    /^(variable_declarator|for_in_statement|assignment|for_statement)$/.test(type),
  );
  return declarations.some((one) =>
    assignedBy(one).some(({ text, parent }) => text === name && !/_expression$/.test(parent?.type ?? "")),
  );
}
