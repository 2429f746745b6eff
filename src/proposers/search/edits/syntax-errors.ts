import { endOfLine, type SourceFile } from "../source-file.ts";
import { type Edit, insert, overwrite } from "./edit.ts";

/** For a line that does not parse: one mark more at its end, one fewer, or `==` for `=`. */
export function mendLine(file: SourceFile, line: number): Edit[] {
  const start = file.text.split("\n", line - 1).reduce((offset, text) => offset + text.length + 1, 0);
  const code = file.text.slice(start, endOfLine(file, start)).replace(/(?<!\s)\s+((#|\/\/) .*)?$/, "");
  if (code.trim() === "") return [];
  const end = start + code.length;
  const beforeTail = end - (/(?<!\s)\s*[:;{,]$/.exec(code)?.[0].length ?? 0);
  const marks = [...code.matchAll(/[()[\]{}]|(?<= )=(?= )/g)].map(({ 0: mark, index }) =>
    overwrite("syntax", { start: start + index, end: start + index + 1 }, mark === "=" ? "==" : "", 0.03),
  );
  return [
    ...[":", ",", " {"].map((mark) => insert("syntax", end, mark, 0.1)),
    ...[")", "]", "}", '"', "'"].map((mark) => insert("syntax", beforeTail, mark, 0.08)),
    ...marks,
  ];
}
