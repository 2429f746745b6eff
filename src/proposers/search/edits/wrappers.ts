import { isMember } from "../../../syntax/names.ts";
import type { Language } from "../../../syntax/parse.ts";
import { binding, operandText } from "../../../syntax/precedence.ts";
import { isCallee, isComparison, isConstant, isValue, memberNameOf } from "../../../syntax/roles.ts";
import { fieldOf, isCall } from "../../../syntax/walk.ts";
import type { Trait } from "../knowledge/traits.ts";
import { copyOf, fill, type Generator, insert, type Option, substitute } from "./edit.ts";

type Templates = Readonly<Record<string, number>>;

/** What is commonly done to a value of each sort. `$` is the value. */
const conversions: Readonly<Record<Language, readonly (readonly [Trait[], Templates])[]>> = {
  python: [
    [
      ["number"],
      {
        "abs($)": 5,
        "int($)": 5,
        "float($)": 3,
        "round($)": 2,
        "max(0, $)": 5,
        "max(1, $)": 2,
        "str($)": 4,
        "range($)": 1,
      },
    ],
    [
      ["text"],
      {
        "$.lower()": 6,
        "$.upper()": 3,
        "$.strip()": 6,
        "$.rstrip()": 2,
        "$.lstrip()": 1,
        "$.split()": 1,
        "$.encode()": 1,
        "$.decode()": 1,
        "int($)": 2,
        "repr($)": 1,
        "re.escape($)": 2,
      },
    ],
    [
      ["collection"],
      {
        "list($)": 7,
        "tuple($)": 3,
        "set($)": 2,
        "dict($)": 2,
        "sorted($)": 4,
        "reversed($)": 2,
        "len($)": 3,
        "$.copy()": 4,
        "$.items()": 2,
        "$.values()": 2,
        "enumerate($)": 1,
        "sum($)": 1,
        "iter($)": 1,
      },
    ],
    [[], { "str($)": 8, "bool($)": 3, "[$]": 5, "($,)": 3, "type($)": 2 }],
  ],
  javascript: [
    [
      ["number"],
      {
        "Math.abs($)": 5,
        "Math.floor($)": 6,
        "Math.ceil($)": 2,
        "Math.round($)": 3,
        "Math.max(0, $)": 5,
        "Math.max(1, $)": 1,
        "Number($)": 4,
      },
    ],
    [
      ["text"],
      {
        "$.toLowerCase()": 7,
        "$.toUpperCase()": 3,
        "$.trim()": 6,
        "Number($)": 3,
        "parseInt($, 10)": 2,
        "encodeURIComponent($)": 1,
        "decodeURIComponent($)": 1,
        "Buffer.from($)": 1,
      },
    ],
    [
      ["collection", "object"],
      {
        "[...$]": 5,
        "{ ...$ }": 4,
        "$.length": 4,
        "Object.keys($)": 2,
        "Object.values($)": 1,
        "Object.entries($)": 1,
        "$.reverse()": 1,
        "$.flat()": 1,
      },
    ],
    [[], { "String($)": 8, "Boolean($)": 3, "[$]": 4, "JSON.stringify($)": 4, "[].concat($)": 1 }],
  ],
};

export const wrap: Generator = (node, site) => {
  if (!isValue(node) || isConstant(node) || node.endLine > node.line + 2 || /^(self|this|cls)$/.test(node.text))
    return [];
  const { scope, project, file } = site;
  const isModule = node.field === "object" && scope.globals.some(({ text }) => text === node.text);
  if (isModule || scope.chanceOf(node, "truth") === 1) return [];
  const [argument, receiver] = [operandText(node), operandText(node, binding.atom)];
  // Texts that should be equal often differ in case or in white space.
  const isMatched =
    (node.parent && isComparison(node.parent)) || /^(starts|ends)with$/i.test(memberNameOf(node.parent)?.text ?? "");
  const needOf = (template: string): number => (isMatched && /lower|upper|strip|trim/i.test(template) ? 5 : 1);
  const standard = conversions[file.language].flatMap(([traits, templates]) =>
    Object.entries(templates).flatMap(([template, weight]) =>
      fill(
        { [template]: weight * needOf(template) },
        template.startsWith("$") ? receiver : argument,
        0.015 * scope.chanceOf(node, ...traits),
      ),
    ),
  );
  const helpers = [
    ...scope.globals.slice(0, 80).map(({ text }) => text),
    ...project
      .accessesOn(site.dialect.isPython ? "self" : "this")
      .filter(
        (access) =>
          isCallee(access) &&
          Math.abs(access.start - node.start) < 8000 &&
          file.text.startsWith(access.text, access.start),
      )
      .map(({ text }) => text),
  ];
  const own = [...new Set(helpers)].flatMap((helper): Option[] => {
    const name = helper.replace(/^.*\./, "");
    const calls = project.argumentListsOf(name).filter(({ children }) => children.length === 1);
    if (calls.length === 0 && project.parametersOf(name).length !== 1) return [];
    const takesThis =
      calls.some(({ children }) => children[0]?.text === node.text) || project.parametersOf(name)[0] === node.text;
    return [[`${helper}(${argument})`, takesThis ? 0.1 : 0.012]];
  });
  const members = project
    .accessesOn((memberNameOf(node) ?? node).text)
    .filter((access) => !isCallee(access) || fieldOf(access.parent, "arguments")?.children.length === 0);
  const reached = [...new Set(members.map((access) => `${memberNameOf(access)?.text}${isCallee(access) ? "()" : ""}`))];
  const deeper = reached.slice(0, 15).map((member): Option => [`${receiver}.${member}`, 0.04]);
  const options = [...standard, ...own, ...deeper].filter(
    ([text]) => !text.startsWith("re.") || file.text.includes("import re"),
  );
  return substitute(
    "wrap",
    node,
    site,
    options.map(([text, weight]) => [text, weight, text.startsWith("{") ? binding.choice : undefined]),
  );
};

/** `a.f` for `a.f()`, and the reverse. */
export const callOrNot: Generator = (node, site) => {
  const callee = fieldOf(node, "function");
  if (isCall(node) && callee && isValue(node) && fieldOf(node, "arguments")?.text === "()")
    return substitute("missingCall", node, site, [copyOf(callee, 0.3)]);
  const isRead = isValue(node) || node.parent?.type === "expression_statement";
  if (!isRead || !(node.type === "identifier" || isMember(node))) return [];
  const isCalledElsewhere = site.project.argumentListsOf((memberNameOf(node) ?? node).text).length > 0;
  const weight = !isValue(node) ? 1 : isCalledElsewhere ? 0.8 : memberNameOf(node) ? 0.15 : 0.02;
  return [insert("missingCall", node.end, "()", weight)];
};
