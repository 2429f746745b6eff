import type { JSONPath, JSONVisitor } from "jsonc-parser";
import { z } from "zod";
import { once } from "../support/collections.ts";
import { SetupError } from "../support/errors.ts";
import { jsonc, parseUserJson, withoutBom } from "../support/user-file.ts";
import { type Replacement, replaceNodes } from "../syntax/walk.ts";

const notebookSchema = z.object({
  nbformat: z.literal(4, "only version 4 is read; open and save it in Jupyter"),
  metadata: z.object({ kernelspec: z.object({ language: z.string().optional() }).optional() }).optional(),
  cells: z.array(
    z.object({ cell_type: z.enum(["code", "markdown", "raw"]), source: z.union([z.string(), z.array(z.string())]) }),
  ),
});

const heading = /^# %% cell (\d+)\r?\n/m;
/** Marks what stands in for a magic, so that it can be put back. */
const magic = "#magic ";
/** These time or record the Python that follows them. */
const wrapsPython = /^%%?(time|timeit|prun|capture)\b/;

export function looksLikeNotebook(text: string): boolean {
  return /^\ufeff?\s*\{\s*"/.test(text) && /"(nbformat|cells)"\s*:/.test(text);
}

/** A notebook's code cells as one script, and the way back. */
export class Notebook {
  /** Each cell under a heading with its number, from 1, among all the cells. */
  readonly code: string;
  readonly skipsMagics: boolean;
  readonly #text: string;
  readonly #sources: ReadonlyMap<number, string>;
  readonly #spans = once(() => sourceSpans(this.#text));

  constructor(text: string, what: string) {
    const parsed = parseUserJson(text, notebookSchema);
    if ("problem" in parsed) throw new SetupError("usage_error", `${what} is not a usable notebook: ${parsed.problem}`);
    const { cells, metadata } = parsed.value;
    const language = metadata?.kernelspec?.language ?? "python";
    if (!/^python/i.test(language))
      throw new SetupError("usage_error", `${what} is a notebook in ${language}. Snippets are Python.`);
    this.#text = text;
    this.#sources = new Map(
      cells.flatMap(({ cell_type, source }, at) => (cell_type === "code" ? [[at + 1, [source].flat().join("")]] : [])),
    );
    if (this.#sources.size === 0)
      throw new SetupError("usage_error", `${what} has no code cell. Name another notebook.`);
    this.code = [...this.#sources].map(([number, source]) => `# %% cell ${number}\n${asPython(source)}\n`).join("");
    this.skipsMagics = this.code.includes(magic);
  }

  /**
   * The notebook with this script in its cells, and every other byte as it was. `undefined` if the headings differ,
   * or if Jupyter would not run a cell as the script has it, such as Python that was put in a `%%bash` cell.
   */
  with(script: string): string | undefined {
    const unmarked = withoutBom(script);
    const code = this.code.includes("\r") ? unmarked : unmarked.replace(/\r\n?/g, "\n");
    const [only, second] = this.#sources.keys();
    const needsHeading = second === undefined && !heading.test(code);
    const [preamble = "", ...parts] = (needsHeading ? `# %% cell ${only}\n${code}` : code).split(heading);
    const numbers = parts.filter((_, at) => at % 2 === 0);
    if (numbers.join() !== [...this.#sources.keys()].join()) return undefined;
    const replacements: Replacement[] = [];
    for (const [at, [number, old]] of [...this.#sources].entries()) {
      const python = (at === 0 ? preamble : "") + (parts[2 * at + 1] ?? "").replace(/\n$/, "");
      const source = python === asPython(old) ? old : fromPython(python, old);
      const node = source === old ? undefined : this.#spans()[number - 1];
      if (!node) continue;
      if (asPython(source) !== python) return undefined;
      replacements.push({ node, text: writtenLike(this.#text.slice(node.start, node.end), source) });
    }
    return replaceNodes(this.#text, replacements);
  }
}

/** "cell 2, line 3", for a line of a notebook's script. */
export function placeInCells(code: string, line: number): string {
  const above = code.split("\n", line);
  const start = above.findLastIndex((text) => heading.test(`${text}\n`));
  return start < 0 ? `line ${line}` : `cell ${above[start]?.replace(/\D/g, "")}, line ${line - start - 1}`;
}

/** Line for line, so that an error's line number holds for the cell. */
function asPython(source: string): string {
  const isForeign = /^\s*%%/.test(source) && !wrapsPython.test(source.trimStart());
  let [depth, isInString, isContinued] = [0, false, false];
  const translate = (line: string): string => {
    if (isForeign || heading.test(`${line}\n`)) return magic + line;
    const [, indent = "", rest = ""] = /^(\s*)(.*)$/s.exec(line) ?? [];
    const isStatement = depth <= 0 && !isInString && !isContinued;
    const [, prefix, statement] = (isStatement && /^(%time(?:it)? +)([^-\s].*?)(?=\r?$)/.exec(rest)) || [];
    if (statement) return `${indent}${statement}  ${magic}${prefix}${rest.endsWith("\r") ? "\r" : ""}`;
    if (isStatement && /^([%!?]|[\w.]+\?\??\s*$|\w+ *= *[%!])/.test(rest)) return `${indent}pass  ${magic}${rest}`;
    isInString = isInString !== ((line.match(/"""|'''/g)?.length ?? 0) % 2 === 1);
    const bare = isInString ? "" : line.replace(/"[^"]*"|'[^']*'|#.*/g, "");
    depth += (bare.match(/[([{]/g)?.length ?? 0) - (bare.match(/[)\]}]/g)?.length ?? 0);
    isContinued = /\\\r?$/.test(line);
    return line;
  };
  return source.split("\n").map(translate).join("\n");
}

/** Puts back the magics of the cell that `code` was made from. */
function fromPython(code: string, source: string): string {
  const lines = source.split("\n");
  const originals = new Map(
    asPython(source)
      .split("\n")
      .map((line, at) => [line, lines[at]]),
  );
  const restore = (line: string): string =>
    originals.get(line) ?? line.replace(/^(\s*)(\S.*?) {2}#magic (%time(?:it)? +)(?=\r?$)/, "$1$3$2");
  return code.split("\n").map(restore).join("\n");
}

/** Where each cell's `source` stands in the text, which is known to fit the schema. */
function sourceSpans(text: string): Replacement["node"][] {
  const spans: { start: number; end: number }[] = [];
  let open: { end: number } | undefined;
  const note = (start: number, length: number, [top, cell, key, deeper]: JSONPath): typeof open => {
    if (top !== "cells" || key !== "source" || deeper !== undefined) return undefined;
    spans[Number(cell)] = { start, end: start + length };
    return spans[Number(cell)];
  };
  const visitor: JSONVisitor = {
    onLiteralValue: (_value, start, length, _line, _column, path) => void note(start, length, path()),
    onArrayBegin(start, length, _line, _column, path) {
      open = note(start, length, path());
    },
    onArrayEnd(start, length) {
      if (open) open.end = start + length;
      open = undefined;
    },
  };
  jsonc().visit(text.replace(/^\ufeff/, " "), visitor, { allowTrailingComma: true });
  return spans;
}

/** One string or a list of lines, laid out as the old source was. */
function writtenLike(old: string, source: string): string {
  if (!old.startsWith("[")) return JSON.stringify(source);
  const inside = old.slice(1, -1);
  const [opening, closing] = [inside.slice(0, -inside.trimStart().length), inside.slice(inside.trimEnd().length)];
  const between = opening || (old.includes('", "') ? " " : "");
  const lines = source.split(/(?<=\n)/).map((line) => JSON.stringify(line));
  return `[${opening}${lines.join(`,${between}`)}${closing}]`;
}
