import { assignedBy } from "../../../syntax/names.ts";
import { functionAround, isInLoop } from "../../../syntax/roles.ts";
import { isDocstring } from "../../../syntax/walk.ts";
import { indentOf } from "../source-file.ts";
import { addLines, type Generator, type Option, overwrite } from "./edit.ts";
import { likeliest, predicatesNear, scaled } from "./predicates.ts";
import { isStep, leaves, neighbour } from "./steps.ts";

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
