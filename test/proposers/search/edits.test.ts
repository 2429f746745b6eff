import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { applyEdit } from "../../../src/proposers/search/edits/edit.ts";
import { mendLine } from "../../../src/proposers/search/edits/syntax-errors.ts";
import { openSource } from "../../../src/proposers/search/source-file.ts";
import { parseSource } from "../../../src/syntax/parse.ts";
import { descendants } from "../../../src/syntax/walk.ts";
import { javascriptBugs, pythonBugs } from "./bugs.ts";
import { fileOf, variantsOf, versionsOf } from "./edits.ts";

const bugs = [
  ...pythonBugs.map((bug) => ["a.py", ...bug] as const),
  ...javascriptBugs.flatMap((bug) => [["a.js", ...bug] as const, ["a.ts", ...bug] as const]),
];

describe("the edits to a line", () => {
  it.each(bugs)("%s: mend %s", async (path, _name, marked, message = "") => {
    const { broken, fixed } = versionsOf(marked);
    expect((await variantsOf(path, broken, message)).slice(0, 400)).toContain(fixed);
  });

  it("parse, differ, and keep the file's other bytes and its line endings", async () => {
    const layouts = fc.record({ hasMark: fc.boolean(), newline: fc.constantFrom("\n", "\r\n"), hasTabs: fc.boolean() });
    const property = fc.property(fc.constantFrom(...bugs), layouts, async ([path, , marked, message], layout) => {
      const comment = `${path === "a.py" ? "#" : "//"} größe 𝒳\n`;
      const lay = (code: string): string =>
        (layout.hasTabs ? code.replace(/^ +/gm, (spaces) => "\t".repeat(spaces.length / 2)) : code).replaceAll(
          "\n",
          layout.newline,
        );
      const [head, tail] = [(layout.hasMark ? "\ufeff" : "") + lay(comment), lay(comment)];
      const source = head + lay(versionsOf(marked).broken) + tail;
      for (const variant of await variantsOf(path, source, message)) {
        const tree = await parseSource(path, variant);
        expect(variant).not.toBe(source);
        expect(variant.startsWith(head) && variant.endsWith(tail), variant).toBe(true);
        expect(new Set(variant.match(/\r?\n/g)), variant).toEqual(new Set([layout.newline]));
        expect(tree && descendants(tree).some(({ type }) => type === "ERROR"), variant).toBe(false);
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 60 });
  }, 60_000);

  it.each([
    ["a constant condition", "def f(a, b):\n    if a < b:\n        return 1\n", /if (True|False|\d+):/],
    ["a term that cancels itself", "def f(a, b):\n    return a - b\n", /return (a - a|b - b|a - 0)\n/],
    ["an assignment to itself", "def f(a, b):\n    a = b + 1\n    a = b\n", /\b(a = a|b = b)\n/],
    ["a check that is taken out", "def f(rule, name):\n    return rule.allows(name)\n", /:\n {4}return rule\n/],
    ["an emptied body", "def f(a):\n    a.check()\n", /:\n\s*(pass|return|a)?\n$/],
    [
      "a swallowed exception",
      "def f(a):\n    try:\n        a()\n    except OSError:\n        pass\n",
      /OSError, |Exception/,
    ],
    ["a guard on the failing input", "def f(name):\n    return name.title()\n", /if .*mcdonald|return "mcdonald"/i],
  ])("never include %s", async (_name, source, forbidden) => {
    const variants = await variantsOf("a.py", source, "TypeError: 'mcdonald' is not 'McDonald'");
    expect(variants.length).toBeGreaterThan(10);
    expect(variants.filter((variant) => forbidden.test(variant))).toEqual([]);
  });

  it.each(["if a«¦:»  # why\r\n", "if f(a«¦)»:\n", "if a «=¦==» 1:\n"])("mend the syntax of %j", async (marked) => {
    const { broken, fixed } = versionsOf(marked);
    expect(mendLine(await fileOf("a.py", broken), 1).map((edit) => applyEdit(broken, edit))).toContain(fixed);
  });

  it("are not made in a file that is not UTF-8", async () => {
    expect(await openSource("a.py", { content: Buffer.from("a = 'é'\n", "latin1"), mode: "file" })).toBeUndefined();
  });
});
