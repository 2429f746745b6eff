import { parametersOf } from "../../../syntax/roles.ts";
import { fieldOf, isFunction } from "../../../syntax/walk.ts";
import { type Generator, insert } from "./edit.ts";

/** A default for a parameter that callers leave out, or a parameter for a name that the body lacks. */
export const changeParameters: Generator = (node, { clues, dialect }) => {
  const list = isFunction(node) ? fieldOf(node, "parameters") : undefined;
  const last = list?.children.at(-1);
  if (!list || !last || /splat|rest|separator/.test(last.type) || last.text.startsWith("...")) return [];
  const equals = dialect.isPython ? "=" : " = ";
  const required = list.children.findLast(({ text }) => /^\w+$/.test(text) && !/^(self|cls)$/.test(text));
  const values = [
    dialect.nothing,
    dialect.no,
    dialect.yes,
    "0",
    dialect.quoted(""),
    ...(dialect.isPython ? [] : ["{}", "[]"]),
  ];
  const wanted = [...clues.undefinedNames, ...clues.missingMembers].filter(
    (name) => !parametersOf(node).includes(name),
  );
  return [
    ...(required ? values.map((value) => insert("parameter", required.end, equals + value, 0.1)) : []),
    ...wanted
      .filter((name) => node.text.includes(name))
      .map((name) => insert("parameter", last.end, `, ${name}${dialect.isPython ? "=None" : ""}`, 0.3)),
  ];
};
