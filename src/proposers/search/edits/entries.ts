import { unique } from "../../../support/collections.ts";
import { valueOfLiteral } from "../../../syntax/literals.ts";
import type { Syntax } from "../../../syntax/parse.ts";
import { calledName, memberNameOf } from "../../../syntax/roles.ts";
import { fieldOf, isCollection } from "../../../syntax/walk.ts";
import { receiverOf } from "../knowledge/project.ts";
import { indentOf } from "../source-file.ts";
import { type Generator, insert, type Option, type Site, substitute } from "./edit.ts";
import { endOfItem, removeItem } from "./items.ts";

const pythonTypes = ["tuple", "list", "set", "frozenset", "dict", "str", "bytes", "int", "float"];

/** One more item in a list or a table that is already there. */
export const addEntry: Generator = (node, site) => {
  const isTypeTested = calledName(node.parent?.parent) === "isinstance" && node.parent?.children[1] === node;
  if (isTypeTested && node.type !== "tuple")
    return substitute(
      "entry",
      node,
      site,
      pythonTypes.filter((type) => type !== node.text).map((type) => [`(${node.text}, ${type})`, 0.03]),
    );
  const last = node.children.at(-1);
  if (
    !(isCollection(node) || node.type === "expression_list") ||
    !last ||
    (node.parent?.type === "return_statement" && !/^(object|dictionary)$/.test(node.type))
  )
    return [];
  const indent = node.endLine > node.line ? indentOf(site.file, last) : undefined;
  const separator = indent === undefined ? ", " : `,${site.file.newline}${indent}`;
  const entries = /^(dictionary|object)$/.test(node.type) ? pairsFor(node, site) : itemsFor(node, site);
  return [...entries, ...(isTypeTested ? pythonTypes.map((type): Option => [type, 0.08]) : [])]
    .filter(([text]) => !node.children.some((item) => item.text === text))
    .map(([text, weight]) => insert("entry", endOfItem(last, site), separator + text, weight));
};

export const dropEntry: Generator = (node, site) => {
  const { parent } = node;
  if (!parent || !isCollection(parent) || parent.children.length < 3) return [];
  const isMentioned = site.clues.words.has(node.text.replace(/\W/g, ""));
  return removeItem("droppedArgument", node, site, isMentioned ? 0.6 : 0.05);
};

/** Words from the failure, in the case that the others have. */
function wordsLike(samples: readonly string[], { clues }: Site): string[] {
  const isUpper =
    samples.every((sample) => sample === sample.toUpperCase()) && samples.some((sample) => /[A-Z]/.test(sample));
  const areMarks = samples.every((sample) => !/\w\w/.test(sample));
  const words = clues.strings.filter((text) => !/[\s\\]/.test(text) && areMarks !== /\w\w/.test(text));
  return unique(words.map((word) => (isUpper ? word.toUpperCase() : word))).filter((word) => !samples.includes(word));
}

function stringsAmong(nodes: readonly Syntax[]): string[] {
  return nodes.map(valueOfLiteral).filter((value) => typeof value === "string");
}

function itemsFor({ children }: Syntax, site: Site): Option[] {
  const strings = stringsAmong(children);
  if (strings.length > 0) return wordsLike(strings, site).map((word) => [site.dialect.quoted(word), 0.08]);
  const access = children.findLast((item) => memberNameOf(item));
  const siblings = access ? site.project.accessesOn(receiverOf(access)).map(({ text }) => text) : [];
  return [
    ...unique(siblings)
      .filter((text) => !text.includes("\n"))
      .map((text): Option => [text, site.clues.words.has(text.replace(/^.*\./, "")) ? 0.3 : 0.02]),
    ...site.scope.variables.slice(0, 5).map(({ text, weight }): Option => [text, 0.02 * weight]),
  ];
}

function pairsFor({ children }: Syntax, site: Site): Option[] {
  const { dialect, scope, clues } = site;
  const keys = children.flatMap((pair) => fieldOf(pair, "key") ?? []);
  const values = children
    .flatMap((pair) => fieldOf(pair, "value") ?? [])
    .filter(({ line, endLine }) => line === endLine);
  const spell = (key: string): string =>
    dialect.isPython || !/^[a-z_]\w*$/i.test(key) || keys[0]?.type === "string" ? dialect.quoted(key) : key;
  const isNew = (key: string): boolean => !keys.some(({ text }) => text === spell(key));
  const common = [...Map.groupBy(values, ({ text }) => text)]
    .filter(([, same]) => same.length > 1)
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, 3);
  const names = [...stringsAmong(keys), ...keys.filter(({ type }) => type !== "string").map(({ text }) => text)];
  const shared = wordsLike(names, site).flatMap((key) =>
    common.map(([value], rank): Option => [`${spell(key)}: ${value}`, 0.08 / (1 + rank)]),
  );
  // `a: options.a` suggests `b: options.b`.
  const owners = unique(values.flatMap((value) => fieldOf(value, "object")?.text ?? []));
  const mentioned = [...clues.words]
    .filter((word) => site.project.members.includes(word) || clues.strings.includes(word))
    .filter(isNew)
    .slice(0, 25);
  const copied = owners
    .slice(0, 2)
    .flatMap((owner) => mentioned.map((key): Option => [`${spell(key)}: ${owner}.${key}`, 0.04]));
  const passed = scope.variables.slice(0, 25).flatMap(({ text, weight }): Option[] => {
    const key = text.replace(/^.*\./, "");
    return isNew(key)
      ? [[spell(key) === text ? text : `${spell(key)}: ${text}`, weight * (clues.words.has(key) ? 0.4 : 0.03)]]
      : [];
  });
  return [...shared, ...copied, ...passed];
}
