import * as fc from "fast-check";
import { expect, it } from "vitest";
import { tokensOf } from "../../src/referee/snippet/tokens.ts";
import { Notebook } from "../../src/target/notebook.ts";
import { seeded } from "../support/fuzz.ts";
import { notebookOf } from "./support.ts";

const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));
const cell = textOf(
  "\n",
  "\r\n",
  " ",
  "x",
  "= ",
  "%",
  "%%",
  "%time ",
  "!",
  "?",
  "(",
  ")",
  '"',
  '"""',
  "\\",
  "é",
  "pass",
  "# %% cell 2",
  "#magic ",
);

it("gives each token its true place, in order, in any text", async () => {
  const source = textOf('"', "'", '"""', "f", "{", "}", "\\", "\n", " ", "#", "1", ".", "é", "😀", ":", ")", "x");
  const holds = (text) => {
    let end = 0;
    for (const token of tokensOf(text)) {
      expect(token.start).toBeGreaterThanOrEqual(end);
      end = token.start + token.text.length;
      expect(text.slice(token.start, end)).toBe(token.text);
    }
  };
  await fc.assert(fc.property(source, holds), seeded(300));
});

it("reads the code in an f-string, and a string that is never closed", () => {
  const texts = tokensOf('f"a {b + 1:.2f}" # c\nprint("d)').map(({ text }) => text);
  expect(texts).toEqual(["a ", "{", "b", "+", "1", "}", "print", "(", "d", ")"]);
});

it("changes one cell of any notebook, and no other byte", async () => {
  const holds = (first, second, third) => {
    const notebook = new Notebook(notebookOf(first, `old\n${second}`, third), "it");
    const edited = notebook.with(notebook.code.replace("\nold\n", "\nnew\nline\n"));
    expect(edited).toBe(notebookOf(first, `new\nline\n${second}`, third));
  };
  await fc.assert(fc.property(cell, cell, cell, holds), seeded(300));
});

it("keeps the magic before a timed statement that changes", () => {
  const notebook = new Notebook(notebookOf("%time x = 1"), "it");
  expect(notebook.with(notebook.code.replace("x = 1", "x = 3"))).toBe(notebookOf("%time x = 3"));
});

it("takes a script that was saved with a BOM and CRLF, and changes only the cell that differs", () => {
  const notebook = new Notebook(notebookOf("a\nb", "c"), "it");
  const saved = `\ufeff${notebook.code.replace("b", "z").replaceAll("\n", "\r\n")}`;
  expect(notebook.with(saved)).toBe(notebookOf("a\nz", "c"));
});

it("saves no Python in a cell where Jupyter would not run it", () => {
  const notebook = new Notebook(notebookOf("%%bash\nls", "print(x)"), "it");
  expect(notebook.with(notebook.code.replace("ls\n", "ls\nx = 1\n"))).toBeUndefined();
});

it("leaves alone what only looks like a magic", () => {
  const source = 'a = (7\n% 2)\nb = """\n!hi\n"""\nc = 1 \\\n% 2';
  expect(new Notebook(notebookOf(source), "it").code).toBe(`# %% cell 2\n${source}\n`);
});

it("keeps a source that is one string as one, and needs headings only to tell cells apart", () => {
  const text = '\ufeff{"nbformat":4,"cells":[{"source":"a\\nb","cell_type":"code"}]}';
  const notebook = new Notebook(text, "it");
  expect(notebook.with(notebook.code.replace("b", "z"))).toBe(text.replace('nb"', 'nz"'));
  expect(notebook.with("a\nz\n")).toBe(text.replace('nb"', 'nz"'));
  expect(new Notebook(notebookOf("a", "b"), "it").with("a\nb\n")).toBeUndefined();
});

it.each([
  ['{"cells": [', "not valid JSON"],
  ['{"nbformat": 4, "cells": []}', "no code cell"],
  ['{"nbformat": 4, "cells": [{"cell_type": "Code", "source": ""}]}', "cell_type"],
  ['{"nbformat": 3, "cells": []}', "only version 4"],
  ['{"nbformat": 4, "cells": [], "metadata": {"kernelspec": {"language": "R"}}}', "notebook in R"],
])("refuses the notebook %s", (text, said) => expect(() => new Notebook(text, "it")).toThrow(said));
