import { assignedBy, isImport, namesIn } from "../../../syntax/names.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { functionAround, isInLoop, isStatement, memberNameOf, parametersOf } from "../../../syntax/roles.ts";
import { ancestors, fieldOf, isDocstring, isFunction } from "../../../syntax/walk.ts";
import { endOfLine, indentOf } from "../source-file.ts";
import { addLines, type Edit, type Generator, type Option, overwrite, swap } from "./edit.ts";
import type { Kind } from "./kinds.ts";
import { likeliest, predicatesNear, scaled } from "./predicates.ts";

const leaves = ({ type }: Syntax): boolean => /^(return|raise|throw|break|continue)_statement$/.test(type);

function isStep(node: Syntax): boolean {
  return (
    isStatement(node) &&
    !isDocstring(node) &&
    !isImport(node) &&
    !isFunction(node) &&
    node.parent?.type !== "class_body" &&
    functionAround(node) !== undefined
  );
}

function neighbour(node: Syntax, step: number): Syntax | undefined {
  const siblings = node.parent?.children ?? [];
  return siblings[siblings.indexOf(node) + step];
}

/** An early way out for a missing, empty or out-of-range value; or a condition on one statement. */
export const addGuard: Generator = (node, site) => {
  if (!isStep(node)) return [];
  const { scope, dialect, clues } = site;
  const { sound, unsound, other } = predicatesNear(node, site);
  const earlier = neighbour(node, -1);
  const isFirst = !earlier || isDocstring(earlier);
  // A value is checked where it arrives: at the top of a block, or just after it is set.
  const fresh = earlier ? assignedBy(earlier).map(({ text }) => text) : [];
  const timely = ([text, weight]: Option): Option => [
    text,
    weight * (isFirst || fresh.some((name) => text.includes(name)) ? 1 : 0.35),
  ];
  const nearby = scope.statements
    .filter((statement) => leaves(statement.node) && statement.text !== node.text)
    .slice(0, 4);
  const expected =
    clues.words.has("raises") || clues.words.has("throws")
      ? [...clues.words].filter((word) => /^[A-Z]\w*Error$/.test(word) && word !== "AssertionError").slice(0, 2)
      : [];
  const edits = likeliest([...unsound, ...scaled(other, 0.4), ...scaled(sound, 0.1)].map(timely), 14).flatMap(
    ([condition, weight]) => {
      const subject = /^(?:not |!)?([\w.]+)(?: is None| ===? (?:null|undefined))?$/.exec(condition)?.[1];
      const complaint = dialect.quoted(`Invalid argument: ${condition.replace(/["'\\]/g, "")}`);
      const exits: Option[] = [
        [dialect.isPython && /return \S/.test(functionAround(node)?.text ?? "") ? "return None" : "return", 1],
        ...(isInLoop(node)
          ? ([
              ["continue", 1.2],
              ["break", 0.6],
            ] as const)
          : []),
        ...[dialect.no, dialect.yes, "0", "[]", dialect.quoted(""), ...(dialect.isPython ? [] : ["null"])].map(
          (value): Option => [`return ${value}`, 0.2],
        ),
        ...(subject
          ? [
              [`return ${subject}`, 0.4] as const,
              ...["[]", "{}", dialect.quoted("")].map((value): Option => [`${subject} = ${value}`, 0.1]),
            ]
          : []),
        ...nearby.map(({ text, weight: nearness }): Option => [text.replace(/;$/, ""), 0.6 * nearness]),
        ...expected.map((name): Option => [`${dialect.isPython ? "raise" : "throw new"} ${name}(${complaint})`, 1.5]),
      ];
      return exits.flatMap(([exit, share]) =>
        addLines("guard", "before", node, site, dialect.when(condition, exit), 0.04 * weight * share),
      );
    },
  );
  const indent = indentOf(site.file, node);
  if (node.type !== "expression_statement" || node.endLine > node.line || indent === undefined) return edits;
  const conditional = likeliest([...sound, ...scaled(other, 0.6), ...scaled(unsound, 0.3)], 20).map(
    ([condition, weight]) =>
      overwrite(
        "guard",
        node,
        dialect.when(condition, node.text.replace(/;$/, "")).join(site.file.newline + indent),
        0.04 * weight,
      ),
  );
  return [...edits, ...conditional];
};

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

/** Past its neighbour, or across the end of a block. */
export const moveStatement: Generator = (node, site) => {
  const { file, dialect } = site;
  const indent = isStep(node) ? indentOf(file, node) : undefined;
  if (indent === undefined) return [];
  const [earlier, later] = [neighbour(node, -1), neighbour(node, 1)];
  const edits: Edit[] = [];
  if (later && isStep(later) && !leaves(later) && indentOf(file, later) === indent && later.endLine - node.line < 12)
    edits.push(swap("placement", site, node, later, 0.5));
  if (node.endLine > node.line) return edits;
  const owner = node.parent?.parent;
  const outer =
    owner && earlier && !later && !isFunction(owner) && isStatement(owner) && owner.endLine <= node.line + 1
      ? indentOf(file, owner)
      : undefined;
  if (dialect.isPython) {
    const margin = { start: node.start - indent.length, end: node.start };
    const innerLast =
      earlier && /^(if|for|while|with)_/.test(earlier.type)
        ? (fieldOf(earlier, "body") ?? fieldOf(earlier, "consequence"))?.children.at(-1)
        : undefined;
    const inner = innerLast && !leaves(innerLast) ? indentOf(file, innerLast) : undefined;
    if (outer !== undefined) edits.push(overwrite("placement", margin, outer, 1));
    if (inner !== undefined) edits.push(overwrite("placement", margin, inner, 0.6));
  } else if (
    outer !== undefined &&
    earlier &&
    owner &&
    node.parent?.end === owner.end &&
    node.parent.type === "statement_block"
  ) {
    const span = { start: endOfLine(file, earlier.end), end: owner.end };
    const isPlain = file.text.slice(span.start, span.end).replace(node.text, "").trim() === "}";
    if (isPlain) edits.push(overwrite("placement", span, ["", `${outer}}`, outer + node.text].join(file.newline), 0.6));
  }
  return edits;
};
