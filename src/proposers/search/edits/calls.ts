import { unique } from "../../../support/collections.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { binding, bindingOf } from "../../../syntax/precedence.ts";
import { calledName, isArgumentList, isConstant, isValue, parametersOf } from "../../../syntax/roles.ts";
import { fieldOf, isFunction } from "../../../syntax/walk.ts";
import { type Edit, type Generator, insert, type Option, overwrite, type Site, swap } from "./edit.ts";
import { similarity } from "./names.ts";

/** Arguments that the standard library's callers forget. */
const forgotten: Readonly<Record<string, readonly string[]>> = {
  "python sorted": ["reverse=True", "key=len"],
  "python sort": ["reverse=True"],
  "python enumerate": ["1"],
  "python split": ["1"],
  "python rsplit": ["1"],
  "python replace": ["1"],
  "python splitlines": ["True"],
  "python pop": ["0", "None"],
  "python next": ["None"],
  "python getattr": ["None"],
  "python get": ["0", "[]", "{}", '""'],
  "python max": ["default=0", "default=None"],
  "python min": ["default=0", "default=None"],
  "python round": ["1", "2"],
  "python range": ["-1", "2"],
  "python open": ['encoding="utf-8"', '"rb"'],
  "python compile": ["re.IGNORECASE", "re.DOTALL", "re.MULTILINE"],
  "python makedirs": ["exist_ok=True"],
  "javascript sort": ["(a, b) => a - b", "(a, b) => b - a"],
  "javascript parseInt": ["10", "16"],
  "javascript reduce": ["0", "[]", "{}"],
  "javascript splice": ["1"],
  "javascript slice": ["-1"],
  "javascript join": ['""', '" "', '", "'],
  "javascript flat": ["Infinity"],
};

const isNamed = ({ type }: Syntax): boolean => type === "keyword_argument" || type === "dictionary_splat";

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

export const dropArgument: Generator = (node, site) => {
  if (!isArgumentList(node.parent)) return [];
  const isOptional = isNamed(node) || isConstant(node) || node.parent?.children.at(-1) === node;
  return removeItem("droppedArgument", node, site, node.parent?.children.length === 1 ? 0.15 : isOptional ? 0.6 : 0.15);
};

export const addArgument: Generator = (node, site) => {
  if (!isArgumentList(node) || node.parent?.type === "class_definition") return [];
  const { project, scope, dialect, file, clues } = site;
  const name = calledName(node.parent);
  const given = node.children;
  const positional = given.filter((argument) => !isNamed(argument));
  const passed = new Set(given.map((argument) => (fieldOf(argument, "name") ?? argument).text));
  const open = project
    .parametersOf(name)
    .slice(positional.length)
    .filter((parameter) => !passed.has(parameter));
  const variables = scope.variables.slice(0, 14).filter(({ text }) => !passed.has(text));
  const valuesFor = (parameter: string): Option[] => [
    ...variables.map(
      ({ text, weight }): Option => [text, weight * (0.02 + similarity(parameter, text.replace(/^\w+\./, "")) ** 4)],
    ),
    ...[dialect.yes, dialect.no, dialect.nothing].map(
      (text): Option => [text, clues.words.has(parameter) ? 0.1 : 0.03],
    ),
  ];
  const elsewhere = project.argumentListsOf(name).slice(0, 40);
  const isTaken = project.parametersOf(name).length > 0 && open.length === 0;
  const standard = (forgotten[`${file.language} ${name}`] ?? []).map((text): Option => [text, 0.3]);
  const isKeyword = ([text]: Option): boolean => /^\w+=/.test(text);
  const plain: Option[] = [
    ...(open[0]
      ? valuesFor(open[0])
      : variables.slice(0, 8).map(({ text, weight }): Option => [text, weight * (isTaken ? 0.003 : 0.02)])),
    ...unique(
      elsewhere
        .flatMap(({ children }) => children.slice(positional.length, positional.length + 1))
        .filter(isValue)
        .map(({ text }) => text),
    ).map((text): Option => [text, 0.05]),
    ...standard.filter((option) => !isKeyword(option)),
  ];
  const keywords: Option[] = !dialect.isPython
    ? []
    : [
        ...open.flatMap((parameter) =>
          valuesFor(parameter).map(([text, weight]): Option => [`${parameter}=${text}`, weight]),
        ),
        ...variables
          .filter(({ text }) => open.length === 0 && /^\w+$/.test(text))
          .map(({ text, weight }): Option => [`${text}=${text}`, weight * 0.02]),
        ...unique(elsewhere.flatMap(({ children }) => children.filter(isNamed)).map(({ text }) => text)).map(
          (text): Option => [text, 0.08],
        ),
        ...variables
          .filter(({ text }) => /^(kw|kwargs|options)$/.test(text))
          .map(({ text }): Option => [`**${text}`, 0.3]),
        ...standard.filter(isKeyword),
      ];
  const after = (last: Syntax | undefined, [text, weight]: Option): Edit =>
    last
      ? insert("addedArgument", endOfItem(last, site), `, ${text}`, weight)
      : insert("addedArgument", node.start + 1, given.length > 0 ? `${text}, ` : text, weight);
  const isNew = ([text]: Option): boolean =>
    !text.includes("\n") && !passed.has(text.split("=")[0] ?? "") && !node.text.includes(`**${text.slice(2)}`);
  const leading =
    positional.length > 0 ? variables.slice(0, 4).map(({ text, weight }): Option => [text, weight * 0.01]) : [];
  return [
    ...plain.filter(isNew).map((option) => after(positional.at(-1), option)),
    ...keywords
      .filter(isNew)
      .map((option) =>
        after(
          option[0].startsWith("**") ? given.at(-1) : given.findLast(({ type }) => type !== "dictionary_splat"),
          option,
        ),
      ),
    ...leading.map((option) => after(undefined, option)),
    ...positional
      .filter(isValue)
      .map((argument) =>
        insert(
          "addedArgument",
          argument.start,
          dialect.isPython ? "*" : "...",
          file.text[argument.start - 1] === "(" && argument.start - 1 > node.start
            ? 0
            : 0.03 * scope.chanceOf(argument, "collection"),
        ),
      ),
  ];
};

/** Where an item of a list ends, past any parentheses of its own. */
export function endOfItem(item: Syntax, { file }: Site): number {
  const list = item.parent;
  const limit = !list ? item.end : list.type === "expression_list" ? list.end : list.end - 1;
  return item.end + (/^(\s*\))*/.exec(file.text.slice(item.end, limit))?.[0].length ?? 0);
}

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
