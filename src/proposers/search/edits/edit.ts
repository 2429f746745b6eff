import type { Syntax } from "../../../syntax/parse.ts";
import { binding, bindingOf, bindingWantedAt, operandText } from "../../../syntax/precedence.ts";
import type { Clues } from "../knowledge/clues.ts";
import type { Dialect } from "../knowledge/dialect.ts";
import type { Project } from "../knowledge/project.ts";
import type { Scope } from "../knowledge/scope.ts";
import { endOfLine, indentOf, type SourceFile } from "../source-file.ts";
import type { Kind } from "./kinds.ts";

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Puts `text` in the place of a span. */
export interface Edit extends Span {
  readonly kind: Kind;
  readonly text: string;
  /** Its share among the edits of its kind at its node. Shares that add up to over 1 are scaled down. */
  readonly weight: number;
}

/** All that is known at one line. */
export interface Site {
  readonly file: SourceFile;
  readonly dialect: Dialect;
  readonly scope: Scope;
  readonly project: Project;
  readonly clues: Clues;
}

export type Generator = (node: Syntax, site: Site) => Edit[];

/** Some code, its weight, and how tightly it binds if it is no atom. */
export type Option = readonly [text: string, weight: number, binding?: number];

export function overwrite(kind: Kind, { start, end }: Span, text: string, weight = 1): Edit {
  return { kind, start, end, text, weight };
}

export function insert(kind: Kind, at: number, text: string, weight = 1): Edit {
  return { kind, start: at, end: at, text, weight };
}

/** Puts each option in an expression's place, in parentheses where the place needs them. */
export function substitute(kind: Kind, node: Syntax, { file }: Site, options: readonly Option[]): Edit[] {
  const isEnclosed = file.text[node.start - 1] === "(" && file.text[node.end] === ")";
  const wanted = isEnclosed ? binding.loose : bindingWantedAt(node);
  return options.map(([text, weight, own = binding.atom]) => {
    // A dot after digits would be a decimal point, and a brace after an arrow a block.
    const isMisread =
      (wanted === binding.atom && /^-?\d+$/.test(text)) ||
      (node.parent?.type === "arrow_function" && text.startsWith("{"));
    return overwrite(kind, node, own < wanted || isMisread ? `(${text})` : text, weight);
  });
}

/** Another node's code, as an option. */
export function copyOf(node: Syntax, weight: number): Option {
  const text = operandText(node);
  return [text, weight, text === node.text ? bindingOf(node) : binding.atom];
}

/** Exchanges two nodes, and keeps what is between them. */
export function swap(kind: Kind, { file }: Site, first: Syntax, second: Syntax, weight = 1): Edit {
  const text = `${second.text}${file.text.slice(first.end, second.start)}${first.text}`;
  return overwrite(kind, { start: first.start, end: second.end }, text, weight);
}

/** New lines beside a statement, at its depth. Nothing, where the statement shares its line. */
export function addLines(
  kind: Kind,
  side: "before" | "after",
  statement: Syntax,
  { file }: Site,
  lines: readonly string[],
  weight: number,
): Edit[] {
  const indent = indentOf(file, statement);
  const lineEnd = endOfLine(file, statement.end);
  if (indent === undefined || !/^\s*((#|\/\/).*)?$/.test(file.text.slice(statement.end, lineEnd))) return [];
  const lineBreak = `${file.newline}${indent}`;
  const text = lines.join(lineBreak);
  return [
    side === "before"
      ? insert(kind, statement.start, text + lineBreak, weight)
      : insert(kind, lineEnd, lineBreak + text, weight),
  ];
}

/** Fills `$` in each template. */
export function fill(templates: Readonly<Record<string, number>>, code: string, factor = 1): Option[] {
  return Object.entries(templates).map(([template, weight]) => [template.split("$").join(code), weight * factor]);
}

export function applyEdit(text: string, edit: Edit): string {
  return text.slice(0, edit.start) + edit.text + text.slice(edit.end);
}
