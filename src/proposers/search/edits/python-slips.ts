import type { SourceFile } from "../source-file.ts";
import { type Edit, overwrite } from "./edit.ts";

/** Whoever has one of these habits has it throughout, and the file parses only once all of it is mended. */
const habits: readonly (readonly [RegExp, string])[] = [
  [/^([ \t]*)print[ \t]+(?![\s(=])(.*\S)/gm, "$1print($2)"],
  [/^([ \t]*)(?:else +if|elseif|elsif)\b/gm, "$1elif"],
  [/^([ \t]*(?:(?:if|elif|for|while|def|class)\b[^:#\r\n]*[\w)\]"']|else|try|finally))[ \t]*(?=\r?$)/gm, "$1:"],
  [/^([ \t]*[\w.[\]]+)([+-])\2;?(?=\r?$)/gm, "$1 $2= 1"],
  [/[“”]/g, '"'],
  [/[‘’]/g, "'"],
  [/\u00a0/g, " "],
  [/\t(?<=^[ \t]{1,200})/gm, "    "],
  [/ && /g, " and "],
  [/ \|\| /g, " or "],
  [/ =([<>]) /g, " $1= "],
];
const mostLinesMoved = 6;

/** For Python that does not parse at this line: another language's habits, pasted characters, and indentation. */
export function mendPythonSlips({ text, language }: SourceFile, line: number): Edit[] {
  if (language !== "python") return [];
  const mend = (source: string, [pattern, right]: (typeof habits)[number]): string => source.replace(pattern, right);
  const rewrites = [
    ...habits.map((habit) => ({ next: mend(text, habit), weight: 0.09 })),
    { next: habits.reduce(mend, text), weight: 0.04 },
    ...reindented(text.split("\n"), line - 1),
  ];
  return rewrites.filter(({ next }) => next !== text).map(({ next, weight }) => editBetween(text, next, weight));
}

/** The line, and more and more of those after it, moved to a depth that the lines above allow. */
function reindented(lines: readonly string[], at: number): { next: string; weight: number }[] {
  const indentOf = (line = ""): string => /^[ \t]*/.exec(line)?.[0] ?? "";
  const above = lines.slice(0, at).filter((line) => /^\s*[^\s#]/.test(line));
  const opensBlock = /:\s*(#.*)?$/.test(above.at(-1) ?? "");
  const step = lines.some((line) => line.startsWith("\t")) ? "\t" : "    ";
  const depths = opensBlock ? [indentOf(above.at(-1)) + step] : [...above.map((line) => indentOf(line)).reverse(), ""];
  const now = indentOf(lines[at]);
  return [...new Set(depths)].flatMap((depth, rank) =>
    [...Array.from({ length: mostLinesMoved }, (_, more) => more + 1), lines.length].map((amount, longer) => {
      const move = (line: string, index: number): string =>
        index >= at && index < at + amount && line.trim() && line.startsWith(now)
          ? depth + line.slice(now.length)
          : line;
      return { next: lines.map(move).join("\n"), weight: 0.07 / (1 + rank + longer) };
    }),
  );
}

function editBetween(text: string, next: string, weight: number): Edit {
  const shorter = Math.min(text.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && text[head] === next[head]) head += 1;
  while (head + tail < shorter && text.at(-1 - tail) === next.at(-1 - tail)) tail += 1;
  return overwrite("syntax", { start: head, end: text.length - tail }, next.slice(head, next.length - tail), weight);
}
