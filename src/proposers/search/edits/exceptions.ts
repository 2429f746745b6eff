import { unique } from "../../../support/collections.ts";
import { operandText } from "../../../syntax/precedence.ts";
import { isCallee, isValue } from "../../../syntax/roles.ts";
import { type Generator, overwrite } from "./edit.ts";

export const changeException: Generator = (node, site) => {
  const { clues, dialect } = site;
  const named = unique([
    ...clues.exceptions,
    ...[...clues.words].filter((word) => /^[A-Z]\w*(Error|Invalid)$/.test(word)),
  ]);
  const others = named.filter(
    (name) => name !== "AssertionError" && !/^(Base)?Exception$/.test(name) && name !== node.text,
  );
  const raised = isCallee(node) ? node.parent : node;
  if (/^(raise|throw)_statement$/.test(raised?.parent?.type ?? "") && node.type === "identifier") {
    const common = dialect.isPython ? ["ValueError", "TypeError"] : ["TypeError", "RangeError"];
    return [
      ...others.map((name) => overwrite("exception", node, name, 0.6)),
      ...common.map((name) => overwrite("exception", node, name, 0.05)),
    ];
  }
  const clause = node.parent?.type === "as_pattern" ? node.parent.parent : node.parent;
  if (clause?.type !== "except_clause" || !isValue(node)) return [];
  // To catch more in a handler that does nothing would only hide the failure.
  const swallows = /^(pass|\.\.\.)$/.test(clause.children.at(-1)?.text ?? "");
  const caught = node.type === "tuple" ? node.children.map(({ text }) => text) : [operandText(node)];
  return others
    .filter((name) => !caught.includes(name))
    .flatMap((name) => [
      ...(swallows ? [] : [overwrite("exception", node, `(${[...caught, name].join(", ")})`, 0.7)]),
      overwrite("exception", node, name, 0.15),
    ]);
};
