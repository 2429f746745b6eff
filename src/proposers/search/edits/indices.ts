import { isMember } from "../../../syntax/names.ts";
import { binding, operandText } from "../../../syntax/precedence.ts";
import { calledName, functionAround, isArgumentList, isValue, memberNameOf } from "../../../syntax/roles.ts";
import { fieldOf, isCall } from "../../../syntax/walk.ts";
import { fill, type Generator, insert, type Option, overwrite, substitute } from "./edit.ts";

const parts = {
  python: { "$[1:]": 0.2, "$[:-1]": 0.15, "$[0]": 0.15, "$[-1]": 0.08, "$[::-1]": 0.06, "$[1]": 0.03 },
  javascript: { "$.slice(1)": 0.2, "$.slice(0, -1)": 0.15, "$[0]": 0.15, "$.at(-1)": 0.06, "$[1]": 0.03 },
};

/** A part of a sequence in the place of the whole. */
export const takePart: Generator = (node, site) => {
  if (!isValue(node) || !(node.type === "identifier" || isMember(node) || isCall(node))) return [];
  const { scope, file, dialect } = site;
  // A recursion has to shrink what it is given.
  const recurses =
    isArgumentList(node.parent) && calledName(node.parent?.parent) === fieldOf(functionAround(node), "name")?.text;
  const chance = scope.chanceOf(node, "collection", "text") ** (recurses ? 0.5 : 2);
  if (chance < 0.1 || /^(self|this)$/.test(node.text)) return [];
  const byVariable = scope.variables.slice(0, 8).flatMap(({ text, weight, node: other }) => {
    const templates = dialect.isPython ? ["[$]", "[$:]", "[:$]"] : ["[$]", ".slice($)", ".slice(0, $)"];
    const share = text === node.text ? 0 : 0.05 * chance * weight * scope.chanceOf(other, "number");
    return templates.map((template): Option => [node.text + template.split("$").join(text), share]);
  });
  return substitute("index", node, site, [...fill(parts[file.language], node.text, chance), ...byVariable]);
};

export const changeSlice: Generator = (node) => {
  if (node.type !== "slice") return [];
  const [first, second, third] = node.children;
  if (!first || node.children.filter(({ type }) => type === ":").length > 1) return [];
  const bounds = node.children.filter(({ type }) => type !== ":").map((bound) => operandText(bound));
  const [bound] = bounds;
  const forms = third
    ? [`${bounds[0]}:`, `:${bounds[1]}`]
    : bound === undefined
      ? ["1:", ":-1", "::-1"]
      : second?.type === ":"
        ? [`:${bound}`, `${bound}:-1`, bound]
        : [`${bound}:`, `1:${bound}`, bound];
  return forms.map((text) => overwrite("index", node, text, 0.5));
};

/** A look-up that allows for what is not there. */
export const softenLookup: Generator = (node, site) => {
  const { dialect, clues } = site;
  const [object, key, more] = node.children;
  if (!object || !key || !isMember(node) || !(isValue(node) || node.field === "function")) return [];
  if (/^(self|this|super)$/.test(object.text)) return [];
  if (!dialect.isPython) {
    if (fieldOf(node, "optional_chain") || /^(left|constructor)$/.test(node.parent?.field ?? "")) return [];
    return key.type === "." ? [insert("fallback", key.start, "?", clues.metNothing ? 1 : 0.02)] : [];
  }
  const name = memberNameOf(node)?.text;
  const defaults = ["None", "0", dialect.quoted(""), "[]", "{}", "False"];
  if (name) {
    const weight = clues.missingMembers.includes(name) ? 0.3 : 0;
    return substitute(
      "fallback",
      node,
      site,
      defaults.map((value) => [`getattr(${operandText(object)}, ${dialect.quoted(name)}, ${value})`, weight]),
    );
  }
  if (more || key.type === "slice") return [];
  const [receiver, weight] = [operandText(object, binding.atom), clues.missedItem ? 0.4 : 0.02];
  return substitute("fallback", node, site, [
    ...defaults.map(
      (value): Option =>
        value === "None"
          ? [`${receiver}.get(${operandText(key)})`, 2 * weight]
          : [`${receiver}.get(${operandText(key)}, ${value})`, weight / 2],
    ),
    ...(key.text === "0"
      ? [[`${receiver}[:1]`, weight] as const]
      : key.text === "-1"
        ? [[`${receiver}[-1:]`, weight] as const]
        : []),
  ]);
};
