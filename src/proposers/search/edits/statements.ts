import { assignedBy, namesIn } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { functionAround, isInLoop, memberNameOf, parametersOf } from "../../../syntax/roles.ts";
import { ancestors, fieldOf } from "../../../syntax/walk.ts";
import { addLines, type Edit, type Generator, type Option } from "./edit.ts";
import type { Kind } from "./kinds.ts";
import { likeliest, scaled } from "./predicates.ts";
import { isStep, leaves, neighbour } from "./steps.ts";

export const addStatement: Generator = (node, site) => {
  if (!isStep(node)) return [];
  const { scope, dialect } = site;
  const isEnd = !neighbour(node, 1) && !leaves(node);
  const place = (kind: Kind, [text, weight]: Option, onlyAtEnd = false): Edit[] => {
    const lines = [text.replace(/;$/, "") + dialect.end];
    const repeats = (other: Syntax | undefined): boolean => other?.text === lines[0];
    if (repeats(node)) return [];
    return [
      ...(onlyAtEnd || repeats(neighbour(node, -1)) ? [] : addLines(kind, "before", node, site, lines, weight)),
      ...(isEnd ? addLines(kind, "after", node, site, lines, weight) : []),
    ];
  };
  const variables = scope.variables.slice(0, 8);
  const home = functionAround(node);
  const loop = ancestors(node).find(({ type }) => type === "while_statement");
  const stuck = new Set(loop ? namesIn(fieldOf(loop, "condition") ?? loop) : []);
  for (const { text } of loop ? assignedBy(loop) : []) stuck.delete(text);
  const invented = variables.flatMap(({ text, weight: nearness, node: target }): Option[] => {
    // A loop that never changes what it tests has lost a step.
    const weight = nearness * (stuck.has(text) ? 8 : 1);
    const [isNumber, isCollection] = [scope.chanceOf(target, "number") ** 2, scope.chanceOf(target, "collection") ** 2];
    const adders = dialect.isPython ? ["append", "add"] : ["push", "add"];
    const used = site.project.accessesOn(text.replace(/^.*\./, "")).map((access) => memberNameOf(access)?.text);
    const isSet = /^(new Set|set)\(/.test(target.parent?.children.at(-1)?.text ?? "");
    const isUsedOn = (method: string): boolean => used.includes(method) || (method === "add" && isSet);
    const withOthers = variables
      .filter((other) => other.text !== text)
      .flatMap((other): Option[] => [
        [`${text} = ${other.text}`, 0.4 * weight * other.weight * scope.likeness(target, other.node)],
        ...adders.map(
          (method, rank): Option => [
            `${text}.${method}(${other.text})`,
            weight * other.weight * (isUsedOn(method) ? 1 : (rank === 0 ? 0.4 : 0.1) * isCollection),
          ],
        ),
      ]);
    return [
      ...withOthers,
      ...["+= 1", "-= 1", "= 0"].map((step, rank): Option => [`${text} ${step}`, (weight * isNumber) / (1 + rank)]),
      ...["pop()", "sort()", "reverse()", "clear()"].map(
        (call): Option => [`${text}.${call}`, 0.2 * weight * isCollection],
      ),
      ...[dialect.nothing, dialect.yes, dialect.no, "[]"].map(
        (value): Option => [
          `${text} = ${value}`,
          0.1 * weight * scope.chanceOf(target, value === "[]" ? "collection" : "truth"),
        ],
      ),
    ];
  });
  const self = dialect.isPython ? "self" : "this";
  const unstored = (home ? parametersOf(home) : []).filter(
    (name) => name !== self && home?.text.includes(`${self}.`) && !home.text.includes(`${self}.${name} =`),
  );
  const endings: Option[] = [
    ...(isInLoop(node) || node.parent?.type === "switch_case" ? [["break", 0.3] as const] : []),
    ...(isInLoop(node) ? [["continue", 0.2] as const] : []),
    ["return", 0.15],
    ...[...variables, ...[self, dialect.yes, dialect.no].map((text) => ({ text, weight: 0.5 }))].map(
      ({ text, weight }): Option => [`return ${text}`, weight * (node.parent?.parent === home ? 0.3 : 0.03)],
    ),
  ];
  return [
    ...scope.statements
      .slice(0, 20)
      .flatMap((other) => place("borrowed", [other.text, 0.15 * other.weight], leaves(other.node))),
    ...scaled(likeliest(invented, 50), 0.05).flatMap((option) => place("statement", option)),
    ...unstored.flatMap((name) =>
      place("statement", [`${self}.${name} = ${name}`, site.clues.missingMembers.includes(name) ? 2 : 0.02], true),
    ),
    ...endings.flatMap((option) => place("missingReturn", option, true)),
  ];
};
