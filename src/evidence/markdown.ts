import { oneLine, printable } from "../support/text.ts";

/** GitHub finds these after it has undone any backslashes, and passes over them only in code. */
const linkLike = /((?:@[\w-]+|#\d+|\bGH-\d+|(?::\/\/|www\.)[\w./%?=&-]*)+)/i;
const markup = /[\\`*_[\]<>|~#!&$]|^[-+=]|(?<=^\d+)[.)]/g;

/** Test names and messages are the project's text, and must not become markup, links or mentions. */
export function asText(text: string): string {
  const parts = oneLine(text).trim().split(linkLike);
  return parts.map((part, index) => (index % 2 === 1 ? `\`${part}\`` : part.replace(markup, "\\$&"))).join("");
}

/** The way back from `asText`. */
export function fromText(markdown: string): string {
  return markdown.replace(/\\(.)|`/g, "$1");
}

export function fenced(text: string, language = "diff"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${printable(text).replace(/\n$/, "")}\n${fence}`;
}

export function table(headings: readonly string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const body = rows.map((row) => line(row.map((cell) => asText(String(cell)))));
  return rows.length > 0 ? [line(headings), line(headings.map(() => "---")), ...body] : [];
}
