import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { splitCommandLine } from "../../src/proposers/command/command-line.ts";
import { seeded } from "../support/fuzz.ts";

const text = fc.string({ unit: fc.constantFrom(..."ab é'\"\\$`{}#&;|*~\n\t") });
const quotings = [
  (word) => `'${word.replaceAll("'", "'\\''")}'`,
  (word) => `"${word.replace(/["\\$`]/g, "\\$&")}"`,
  (word) => word.replace(/./gs, (character) => (character === "\n" ? "'\n'" : `\\${character}`)) || "''",
];

describe("splitting a command line", () => {
  it.each([
    ["agent  --to 'a b'c \"\" {index}", ["agent", "--to", "a bc", "", "{index}"]],
    ["get http://host/?a=1&b=2#top", ["get", "http://host/?a=1&b=2#top"]],
    ['a; b > *.py $HOME "$\u007bHOME}" $(id) ~', ["a;", "b", ">", "*.py", "$HOME", "$\u007bHOME}", "$(id)", "~"]],
    ['printf "a\\n" \\\n  b', ["printf", "a\\n", "b"]],
  ])("expands nothing in %j", (line, words) => {
    expect(splitCommandLine(line)).toEqual(words);
  });

  it.each(["say 'it", 'say "it', "say \\", "  "])("refuses %j", (line) => {
    expect(() => splitCommandLine(line)).toThrow(/--model-cmd/);
  });

  it("gives back any words, however each was quoted", async () => {
    const quoted = fc.array(fc.tuple(text, fc.constantFrom(...quotings)), { minLength: 1 });
    const property = fc.property(quoted, (pairs) => {
      expect(splitCommandLine(pairs.map(([word, quote]) => quote(word)).join(" "))).toEqual(
        pairs.map(([word]) => word),
      );
    });
    await fc.assert(property, seeded(300));
  });
});
