import { describe, expect, it } from "vitest";
import type { FileChange } from "../../src/patch/change.ts";
import { variationsOf } from "../../src/referee/contrast/variations.ts";
import { type Disagreement, findDisagreement } from "../../src/referee/contrast.ts";
import type { Call, Value } from "../../src/runners/insight.ts";
import { withText } from "../../src/target/snapshot.ts";
import { lacks } from "../support/parts.ts";
import { refereeFor } from "./convene.ts";
import { nodeTests } from "./support.ts";

type Contrast = (a: string, b: string) => Promise<Disagreement | undefined>;

/** Contrasts two replacements for `bug`, which is in the first file. */
async function projectWith(bug: string, files: Record<string, string>): Promise<Contrast> {
  const referee = await refereeFor(files);
  const [path = ""] = Object.keys(files);
  const { base } = referee.brief;
  const before = base.read(path);
  const fix = (text: string): FileChange[] => [
    { path, before, after: withText(before, base.text(path).replace(bug, text)) },
  ];
  return (a, b) => findDisagreement(referee, fix(a), fix(b));
}

describe.skipIf(lacks("sandbox", "pytest"))("two Python fixes", () => {
  it("differ at a boundary, shown through the method that the test calls", async () => {
    const contrast = await projectWith("end < start", {
      "lib.py": `from dataclasses import dataclass
def _reaches(end, start):
    return end < start
@dataclass
class Span:
    start: int
    end: int
    def overlaps(self, other):
        return _reaches(self.end, other.start)
`,
      "test_lib.py": "from lib import Span\ndef test_overlap():\n    assert Span(1, 5).overlaps(Span(3, 8))\n",
    });
    expect(await contrast("end > start", "end >= start")).toEqual({
      call: "Span(start=1, end=5).overlaps(Span(start=5, end=8))",
      answers: ["False", "True"],
    });
  });

  it("do not differ by a crash on input unlike any in the tests", async () => {
    const contrast = await projectWith("items[1]", {
      "lib.py": "def first(items):\n    return items[1]\n",
      "test_lib.py": "from lib import first\ndef test_first():\n    assert first([3, 1, 2]) == 3\n",
    });
    expect(await contrast("items[0]", "next(iter(items), None)")).toBeUndefined();
  });
});

describe.skipIf(lacks("sandbox"))("two JavaScript fixes", () => {
  it("differ in a function that an ES module does not export", async () => {
    const contrast = await projectWith("n < 10", {
      "size.mjs": "const isBig = (n) => n < 10;\nexport default function (box) { return isBig(box.size); }\n",
      "api.mjs":
        'import big from "./size.mjs";\nexport function* sort(boxes) { for (const b of boxes) yield big(b); }\n',
      "test/api.test.mjs": `import assert from "node:assert";
import { it } from "node:test";
import { sort } from "../api.mjs";
it("sorts", () => assert.deepEqual([...sort([{ size: 50 }])], [true]));
`,
    });
    expect(await contrast("n > 10", "n >= 10")).toEqual({ call: "sort([{size: 10}])", answers: ["[false]", "[true]"] });
    expect(await contrast("n > 10", "10 < n")).toBeUndefined();
  });

  it("differ in what a method does to its object", async () => {
    const contrast = await projectWith("n < 5", {
      "lib.js":
        "exports.Box = class Box {\n  constructor() { this.items = []; }\n  add(n) { if (n < 5) this.items.push(n); }\n};\n",
      "test/lib.test.js": nodeTests({
        adds: "const box = new lib.Box(); box.add(7); assert.deepEqual(box.items, [7]);",
      }),
    });
    expect(await contrast("n > 5", "n >= 5")).toEqual({
      call: "new Box().add(5)",
      answers: ["undefined, leaving the object as new Box()", "undefined, leaving the object as <Box items=[5]>"],
    });
  });

  it("differ where one loops on input between those of the tests", async () => {
    const contrast = await projectWith("false", {
      "lib.js": "exports.half = (n) => {\n  let half = 0;\n  for (; false; n -= 2) half++;\n  return half;\n};\n",
      "test/lib.test.js": nodeTests({ halves: "assert.equal(lib.half(4), 2); assert.equal(lib.half(6), 3);" }),
    });
    expect(await contrast("n > 0", "n !== 0")).toEqual({ call: "half(5)", answers: ["3", "does not finish"] });
  });

  it("do not differ by chance", async () => {
    const contrast = await projectWith("n + 1", {
      "lib.js": "exports.ticket = (n) => [n + 1, Math.random()];\n",
      "test/lib.test.js": nodeTests({ doubles: "assert.equal(lib.ticket(3)[0], 6);" }),
    });
    expect(await contrast("n * 2", "n + n")).toBeUndefined();
  });
});

describe("variations of a call", () => {
  it("keep a sorted list sorted, and a number from going negative", () => {
    const integer = (value: number): Value => ({ kind: "integer", value });
    const numbersIn = (value: Value | undefined): number[] =>
      value && "parts" in value ? value.parts.flatMap(numbersIn) : value?.kind === "integer" ? [value.value] : [];
    const args: Value[] = [{ kind: "list", parts: [0, 3, 5].map(integer) }, integer(0)];
    const call: Call = { name: "search", form: "function", direct: true, args, keywords: ["", ""] };
    const variations = variationsOf(call, [call], []);
    const lists = variations.map((variation) => numbersIn(variation.args[0]));
    expect(lists).toEqual(expect.arrayContaining([[], [0, 3], [0, 4, 5], [0, 3, 5, 5]]));
    expect(lists).toEqual(lists.map((list) => list.toSorted((a, b) => a - b)));
    expect(Math.min(...variations.flatMap((variation) => variation.args.flatMap(numbersIn)))).toBe(0);
  });
});
