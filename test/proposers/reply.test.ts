import { createTwoFilesPatch } from "diff";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readNote } from "../../src/proposers/command/note.ts";
import { readReply } from "../../src/proposers/model/reply.ts";
import { baseOf, lines, link } from "../patch/fixtures.ts";
import { seeded } from "../support/fuzz.ts";

/** The new files, or the fault. */
function outcome(reply, tree, ignored) {
  const { changes, faults } = readReply(reply, baseOf(tree, ignored)).proposal;
  if (faults) return `${faults[0].code}: ${faults[0].message}`;
  return Object.fromEntries(changes.map(({ path, after }) => [path, after?.content.toString() ?? null]));
}
const json = (search, replace, path = "a.py") => JSON.stringify({ edits: [{ path, search, replace }] });
const block = (search, replace) => `a.py\n<<<<<<< SEARCH\n${search}=======\n${replace}>>>>>>> REPLACE\n`;
const diff = (...body) => lines("--- a/a.py", "+++ b/a.py", ...body);
const fenced = (text, language = "") => `Here is the fix:\n\n\`\`\`${language}\n${text}\n\`\`\`\n- It is small.\n`;

describe("an edit", () => {
  it.each([
    ["within a line", "x = a - b\n", "a - b", "a + b", "x = a + b\n"],
    ["beside a longer name", "max = 1\nx = 1 # one\n", "x = 1", "x = 2", "max = 1\nx = 2 # one\n"],
    ["with CRLF and a BOM", "\ufeffa\r\nb\r\n", "a\nb\n", "a\nc\nd\n", "\ufeffa\r\nc\r\nd\r\n"],
    ["with no last newline", "a\nb", "b\n", "c\n", "a\nc"],
    ["with trailing spaces", "a  \nb\n", "a\nb", "a\nc", "a  \nc\n"],
    [
      "shifted",
      "def f():\n    return 1\n",
      "return 1",
      "if x:\n    return 2\nreturn 1",
      "def f():\n    if x:\n        return 2\n    return 1\n",
    ],
    [
      "short of its first indent only",
      "def f():\n    return 1\n",
      "return 1",
      "x()\n    return 1",
      "def f():\n    x()\n    return 1\n",
    ],
    ["that removes an indented line", "if a:\n    b\n    c\n", "b\n", "", "if a:\n    c\n"],
    [
      "in spaces for tabs",
      "if a:\n\tb\n",
      "if a:\n    b\n",
      "if a:\n    if c:\n        b\n",
      "if a:\n\tif c:\n\t\tb\n",
    ],
    ["with a dollar sign", "x = à\n", "à", "$& $1", "x = $& $1\n"],
  ])("lands %s", (_, before, search, replace, after) => {
    expect(outcome(json(search, replace), { "a.py": before })).toEqual({ "a.py": after });
  });

  it.each([
    [json("    pass", "    x"), /fits at lines 2, 4.*3\| def g/s],
    [json("def gee():", "x"), /matches nothing.*3\| def g\(\):/s],
    [json("def f():\npass", "x"), /indented unlike/],
    [json("", "x"), /no text to place it by/],
    [json("x", "y", "b.py"), /names no file/],
    [json("x", "y", "../a.py"), /^unsafe_path/],
    [json("a.py", "y", "link"), /symlink/],
    [json("TOKEN", "y", "ignored"), /^(?!.*PRIVATE).*ignored or secret/s],
    [JSON.stringify({ files: [{ path: "ignored", content: "" }] }), /ignored or secret/],
    [diff("@@ -3 +3 @@", "-    pass", "+    x"), /fits at lines 2, 4/],
    [diff("@@ -1,2 +1,2 @@", " def f():", "-    pass"), /cut off/],
    [diff("@@ @@", "-def f():", "pass", "+def h():"), /broken by/],
    [`${block("def f():\n", "def h():\n")}a.py\n<<<<<<< SEA`, /block 2 is cut off/],
    [`\`\`\`\n${block("def f():\n", "def h():\n")}a.p`, /block 2 is cut off/],
    [`${diff("@@ -1 +1 @@", "-def f():", "+def h():")}diff --git a/b.py`, /cut off/],
    [block("a\n=======\n", "b\n"), /exactly one/],
    ["I would change the sign.", /holds no edit/],
  ])("is refused: %j", (reply, fault) => {
    const tree = { "a.py": "def f():\n    pass\ndef g():\n    pass\n", link: link("a.py") };
    expect(outcome(reply, tree, { ignored: "TOKEN=PRIVATE" })).toMatch(fault);
  });

  it("in a diff may make and delete files, and settle a tie by its exact line", () => {
    const reply =
      diff("@@ -1 +1,2 @@", " top", "+more", "@@ -3 +4 @@", "-x", "+y") +
      lines(
        "--- /dev/null",
        "+++ b/new.py",
        "@@ -0,0 +1 @@",
        "+new",
        "--- a/old.py",
        "+++ /dev/null",
        "@@ -1 +0,0 @@",
        "-old",
      );
    expect(outcome(reply, { "a.py": "top\nx\nx\n", "old.py": "old\n" })).toEqual({
      "a.py": "top\nmore\nx\ny\n",
      "new.py": "new\n",
      "old.py": null,
    });
  });
});

describe("any change", () => {
  const line = fc.tuple(
    fc.constantFrom("", "    ", "\t"),
    fc.constantFrom("x = 1", "```", "à", "-- y", "@@", "{", "$&"),
  );
  const part = (name, minLength) =>
    fc
      .array(line, { minLength, maxLength: 5 })
      .map((all) => lines(...all.map(([indent, text], at) => `${indent}${text} ${name}${at}.`)));
  const change = fc.record({
    head: part("h", 0),
    old: part("o", 1),
    fresh: part("n", 0),
    tail: part("t", 0),
    isCrlf: fc.boolean(),
  });
  const diffOf = ({ head, old, fresh, tail }) =>
    createTwoFilesPatch("a/a.py", "b/a.py", head + old + tail, head + fresh + tail);
  const forms = {
    JSON: ({ old, fresh }) => json(old, fresh),
    "fenced JSON": ({ old, fresh }) => fenced(json(old, fresh), "json"),
    "a whole file": ({ head, fresh, tail }) =>
      JSON.stringify({ files: [{ path: "a.py", content: head + fresh + tail }] }),
    "a block": ({ old, fresh }) => fenced(block(old, fresh)),
    "an over-indented block": ({ old, fresh }) => block(...[old, fresh].map((text) => text.replace(/^(?=.)/gm, "  "))),
    "a diff": diffOf,
    "a diff with wrong numbers": (one) => fenced(diffOf(one).replace(/^@@.*/gm, "@@ -90,1 +7,50 @@"), "diff"),
    "a diff with none, in JSON": (one) => JSON.stringify({ diff: diffOf(one).replace(/^@@.*/gm, "@@ ... @@") }),
  };

  it.each(Object.entries(forms))("lands as %s", async (_, write) => {
    const property = fc.property(change, (one) => {
      const file = (middle) => (one.head + middle + one.tail).replaceAll("\n", one.isCrlf ? "\r\n" : "\n");
      expect(outcome(write(one), { "a.py": file(one.old) })).toEqual({ "a.py": file(one.fresh) });
    });
    await fc.assert(property, seeded(150));
  });

  it.each(["JSON", "a block"])("is never placed, as %s, where it fits twice", async (form) => {
    const property = fc.property(change, (one) => {
      expect(outcome(forms[form](one), { "a.py": one.old + one.head + one.old })).toMatch(/fits at lines/);
    });
    await fc.assert(property, seeded(100));
  });

  it.each(["JSON", "fenced JSON", "a block", "a diff with wrong numbers"])(
    "lands whole or not at all as %s, cut anywhere",
    async (form) => {
      const property = fc.property(change, fc.nat(), (one, cut) => {
        const reply = forms[form](one);
        const result = outcome(reply.slice(0, cut % reply.length), { "a.py": one.head + one.old + one.tail });
        if (typeof result === "string") expect(result).toMatch(/^(malformed_patch|provider_error)/);
        else expect(result).toEqual({ "a.py": one.head + one.fresh + one.tail });
      });
      await fc.assert(property, seeded(300));
    },
  );
});

// Quadratic work would take many minutes on the first, and spreading the second would overflow the stack.
it("reads a reply in which a model loops", () => {
  expect(outcome(`\`\`\`json${"\n".repeat(1_000_000)}`, {})).toMatch(/holds no edit/);
  expect(outcome(diff() + "@@\n+a\n".repeat(150_000), { "a.py": "b\n" })).toMatch(/no text to place it by/);
});

it("an agent's note gives back its words, whatever its label's case", async () => {
  const kinds = { CAUSE: undefined, TEST_IS_WRONG: "test_is_wrong", "Cannot fix": "cannot_fix" };
  const property = fc.property(fc.constantFrom(...Object.keys(kinds)), fc.string(), (label, words) => {
    expect(readNote(`${label}: ${words}\n`)).toEqual({ objection: kinds[label], words: words.trim() });
  });
  await fc.assert(property, seeded(100));
});
