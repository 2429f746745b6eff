import { distance } from "fastest-levenshtein";
import { isName } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binaryParts } from "../../../syntax/precedence.ts";
import { isAssignment, isCallee, isValue, memberNameOf } from "../../../syntax/roles.ts";
import { ancestors, descendants, fieldOf } from "../../../syntax/walk.ts";
import { builtinsOf, relativesOf } from "../knowledge/library.ts";
import { receiverOf } from "../knowledge/project.ts";
import { type Edit, type Generator, overwrite, type Site } from "./edit.ts";

/** From 0 to 1. */
export function similarity(a: string, b: string): number {
  const [one, other] = [a.toLowerCase(), b.toLowerCase()];
  const spelling = 1 - distance(one, other) / Math.max(one.length, other.length, 1);
  const isPart = Math.min(one.length, other.length) > 2 && (one.includes(other) || other.includes(one));
  return isPart ? Math.max(spelling, 0.65) : spelling;
}

function affinity(a: string, b: string, { clues }: Site): number {
  return (1 + 6 * similarity(a, b) ** 2) * (b.length > 2 && clues.words.has(b) ? 1.2 : 1);
}

/** Whether this text here would make `x - x`, `x == x` or `x = x`. */
export function cancelsOut(node: Syntax, text: string): boolean {
  const { parent } = node;
  const parts = binaryParts(parent);
  if (parts)
    return !/^[+*]$/.test(parts.operator.text) && (node === parts.left ? parts.right : parts.left).text === text;
  return isAssignment(parent) && parent?.children.some((other) => other !== node && other.text === text) === true;
}

export const changeVariable: Generator = (node, site) => {
  const isTarget = node.field === "left" && isAssignment(node.parent);
  const isVariable = node.type === "identifier" || /^(self|this)\.\w+$/.test(node.text);
  if (!isVariable || !(isValue(node) || isTarget) || /^(self|cls)$/.test(node.text)) return [];
  const { scope } = site;
  const isLocal = scope.variables.some(({ text }) => text === node.text);
  // What an enclosing `if` has just tested is what its body is about.
  const guard = ancestors(node).find((above) => above.type === "if_statement" && above.line < node.line);
  const tested = new Set(descendants(fieldOf(guard, "condition") ?? node).map(({ text }) => text));
  const others = [
    ...scope.variables.slice(0, 20).map((other) => ({ ...other, weight: other.weight * (isLocal ? 1 : 0.15) })),
    ...(isTarget ? [] : scope.globals.slice(0, 80)).map((other) => ({
      ...other,
      weight: other.weight * (isLocal ? 0.03 : 0.3),
    })),
  ];
  return others
    .filter(({ text }) => text !== node.text && !cancelsOut(node, text))
    .map(({ text, weight, node: other }) => {
      const fit =
        scope.likeness(node, other) *
        affinity(node.text, text, site) *
        (tested.has(text) && !tested.has(node.text) ? 5 : 1);
      return overwrite("variable", node, text, weight * fit * (isTarget ? 0.08 : 0.3));
    });
};

export const changeMember: Generator = (node, site) => {
  const name = memberNameOf(node);
  if (!name) return [];
  const accesses = site.project.accessesOn(receiverOf(node)).filter((access) => isCallee(access) === isCallee(node));
  const seen = [...Map.groupBy(accesses, (access) => memberNameOf(access)?.text ?? "")].map(([text, uses]) => {
    const isNear = uses.some(
      ({ start, text: code }) => Math.abs(start - node.start) < 2500 && site.file.text.startsWith(code, start),
    );
    return overwrite("member", name, text, (isNear ? 0.04 : 0.006) * affinity(name.text, text, site));
  });
  const related = relativesOf(name.text, site.file.language).map((text) => overwrite("member", name, text, 0.4));
  const object = fieldOf(node, "object")?.text ?? "";
  const unqualified = /^(self|this)$/.test(object) && site.scope.globals.some(({ text }) => text === name.text);
  return [...related, ...seen, ...(unqualified ? [overwrite("member", node, name.text, 0.2)] : [])];
};

export const changeCallee: Generator = (node, site) => {
  if (node.type !== "identifier" || !isCallee(node)) return [];
  const { scope, project, file } = site;
  const own = [...scope.variables, ...scope.globals].filter(
    ({ text }) => project.argumentListsOf(text).length + project.parametersOf(text).length > 0,
  );
  const arity = project.parametersOf(node.text).length;
  return [
    ...relativesOf(node.text, file.language).map((text) => overwrite("callee", node, text, 0.4)),
    ...own.map(({ text, weight }) => {
      const fit = project.parametersOf(text).length === arity ? 0.1 : 0.02;
      return overwrite("callee", node, text, fit * weight * affinity(node.text, text, site));
    }),
  ];
};

/** A name that the failure says is not there. */
export const respell: Generator = (node, site) => {
  const { clues, scope, project, file, dialect } = site;
  const nearest = (names: readonly string[]): Edit[] =>
    names
      .filter((text) => similarity(node.text, text) >= 0.5)
      .map((text) => overwrite("misspelling", node, text, similarity(node.text, text) ** 6));
  if (isName(node) && clues.undefinedNames.includes(node.text) && (isValue(node) || isCallee(node))) {
    const inScope = [...scope.variables, ...scope.globals].map(({ text }) => text);
    const owners = [
      dialect.isPython ? "self" : "this",
      ...(dialect.isPython ? [] : ["Math"]),
      ...scope.globals.map(({ text }) => text),
    ];
    const qualified = owners.filter(
      (owner, at) => at === 0 || project.accessesOn(owner).some((access) => memberNameOf(access)?.text === node.text),
    );
    return [
      ...nearest([...inScope, ...builtinsOf(file.language)]),
      ...qualified.map((owner) =>
        overwrite("misspelling", node, `${owner}.${node.text}`, project.members.includes(node.text) ? 0.5 : 0.01),
      ),
    ];
  }
  const isMemberName =
    memberNameOf(node.parent) === node || (node.field === "name" && node.parent?.type === "keyword_argument");
  if (!isMemberName || !clues.missingMembers.includes(node.text)) return [];
  return nearest(
    [...project.members, ...builtinsOf(file.language), ...clues.words].filter((text) => text !== node.text),
  );
};
