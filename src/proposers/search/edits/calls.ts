import { unique } from "../../../support/collections.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { calledName, isArgumentList, isConstant, isValue } from "../../../syntax/roles.ts";
import { fieldOf } from "../../../syntax/walk.ts";
import { type Edit, type Generator, insert, type Option } from "./edit.ts";
import { endOfItem, removeItem } from "./items.ts";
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
