import { inert, oneLine, printable } from "../support/text.ts";

/** All Markdown is made here, from blocks that take text. No text becomes markup, a link or a mention. */

export interface Block {
  /** Empty where there is nothing to show. */
  readonly markdown: string;
}

/** A section with nothing to show is left out. */
export function documentOf(title: string, sections: Readonly<Record<string, readonly Block[]>>): string {
  const body = Object.entries(sections).flatMap(([heading, blocks]) => {
    const parts = blocks.map(({ markdown }) => markdown).filter(Boolean);
    return parts.length > 0 ? [`## ${asText(heading)}`, ...parts] : [];
  });
  return `${[`# ${title}`, ...body].join("\n\n")}\n`;
}

export function paragraph(text: string | null | undefined): Block {
  return { markdown: asText(text ?? "") };
}

/** An item is a text, or a reason with its code. */
export function list(items: readonly (string | { readonly code: string; readonly message: string })[]): Block {
  const lines = items.map((item) =>
    typeof item === "string" ? `- ${asText(item)}` : `- \`${item.code}\`: ${asText(item.message)}`,
  );
  return { markdown: lines.join("\n") };
}

export function table(headings: readonly string[], rows: readonly (readonly (string | number)[])[]): Block {
  const [head, ...body] = [headings, ...rows].map((cells) => rowOf(cells.map((cell) => asText(String(cell)))));
  return { markdown: rows.length > 0 ? [head, rowOf(headings.map(() => "---")), ...body].join("\n") : "" };
}

export function fenced(text: string | null | undefined, language: "diff" | "" = ""): Block {
  if (!text) return { markdown: "" };
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return { markdown: `${fence}${language}\n${printable(text).replace(/\n$/, "")}\n${fence}` };
}

/** For a reader that may or may not render Markdown: it is code to the one, and looks plain to the other. */
export function setOff(lines: readonly string[]): string {
  return `\n${lines.map((line) => `    ${inert(oneLine(line))}\n`).join("")}`;
}

function rowOf(cells: readonly string[]): string {
  return `| ${cells.join(" | ")} |`;
}

const wordOrMark = /(?:[\w/%?=&:@#+$-]+|\.(?! |$))+|[\\`*[\]<>|~!]/g;
/** GitHub finds mentions, mathematics, references, links and emoji after it has undone any backslashes, but not in code. */
const activeWord = /[@$]|#\d|GH-\d|:\/\/|www(\.|$)|:[\w+-]+:/i;
/** A list, a rule, or a command to a bot such as `/approve`. */
const activeStart = /^(?:\d+(?=[.)])|(?=[-+=/]))/;

function asText(text: string): string {
  return oneLine(text)
    .trim()
    .replace(wordOrMark, (part) => (activeWord.test(part) ? `\`${part}\`` : part.replace(/[\\`*_[\]<>|~#!&]/g, "\\$&")))
    .replace(activeStart, "$&\\");
}

function fromText(markdown: string): string {
  return markdown.replace(/\\(.)|`/g, "$1");
}

// The rest reads back what was made above.

const fenceOrLine = /^(`{3,})(\w*)\n.*?\n\1$|^[^\n]+/gms;
const bullet = /^(?:- (?:`\w+`: )?)?/;

/** The paragraphs and the items under a heading, as text. */
export function textsUnder(heading: string, document: string): string[] {
  const lines = [...document.matchAll(fenceOrLine)].flatMap(([line, fence]) => (fence ? [] : line));
  const start = lines.indexOf(`## ${heading}`) + 1;
  const end = lines.findIndex((line, at) => at >= start && line.startsWith("## "));
  const found = start > 0 ? lines.slice(start, end < 0 ? undefined : end) : [];
  return found.map((line) => fromText(line.replace(bullet, "")));
}

/** Changes each text and escapes it anew. A diff stays as it is, since people apply the patch that they read. */
export function rewriteText(document: string, rewrite: (text: string) => string): string {
  const anew = (markdown: string): string => asText(rewrite(fromText(markdown)));
  return document.replace(fenceOrLine, (part, fence?: string, language?: string) => {
    if (fence)
      return language === "diff" ? part : fenced(rewrite(part.slice(fence.length + 1, -fence.length))).markdown;
    if (/^(#|\| --- )/.test(part)) return part;
    if (part.startsWith("| ")) return rowOf(part.slice(2, -2).split(" | ").map(anew));
    const [lead = ""] = bullet.exec(part) ?? [];
    return lead + anew(part.slice(lead.length));
  });
}
