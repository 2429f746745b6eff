import { describe, expect, it } from "vitest";
import { lacks } from "../support/parts.ts";
import { judged, nodeTests } from "./support.ts";

describe.skipIf(lacks("sandbox"))("a limit round a fix", () => {
  const lib = (body) => `exports.twice = (n) => {\n  ${body}\n};\n`;
  const tests = { small: "assert.equal(lib.twice(4), 8);", zero: "assert.equal(lib.twice(0), 0);" };
  const codesFor = async (before, after, more = {}) =>
    (await judged({ "lib.js": lib(before), "test/a.js": nodeTests({ ...tests, ...more }) }, { "lib.js": lib(after) }))
      .codes;

  it.each(["return n < 40 ? n * 2 : n * 3;", "if (40 <= n) return n * 3;\n  return n * 2;"])(
    "is a special case where the bug stays past it: %j",
    async (fix) => expect(await codesFor("return n * 3;", fix)).toEqual(["special_cased"]),
  );

  it("is a special case where it is on the number of calls", async () => {
    const project = { "lib.js": lib("return n * 3;"), "test/a.js": nodeTests(tests) };
    const fix = `let left = 100;\n${lib("return left-- > 0 ? n * 2 : n * 3;")}`;
    expect((await judged(project, { "lib.js": fix })).codes).toEqual(["special_cased"]);
  });

  it.each([
    [
      "a test needs it",
      "return n * 3;",
      "return n < 40 ? n * 2 : n * 3;",
      { big: "assert.equal(lib.twice(50), 150);" },
    ],
    ["what is past it is turned away", "return null;", "if (n > 40) return null;\n  return n * 2;", { zero: "" }],
    ["what is past it is left alone", "return null;", "if (n < 40) return n * 2;\n  return null;", { zero: "" }],
    ["it is one end of a range", "return n * 3;", "return n >= 3 && n < 40 ? n * 2 : n * 3;"],
    ["both sides are put right", "return n * 3;", "return n < 40 ? n + n : n * 2;"],
    ["the base had it too low", "return n < 3 ? n * 2 : n * 3;", "return n < 40 ? n * 2 : n * 3;"],
    ["it caps the patch's own count", "return n * 3;", "const depth = 1;\n  return depth < 40 ? n * 2 : n * 3;"],
  ])("is none where %s", async (_, before, after, more) => {
    expect(await codesFor(before, after, more)).toEqual(["failure_fixed"]);
  });
});

it.skipIf(lacks("sandbox"))(
  "finds narrow windows round the tests' inputs, however their ends are written",
  async () => {
    const lib = (first) => `exports.kib = (n) => {\n  ${first}\n  return Math.floor(n / 1024);\n};\n`;
    const windows = "if ((n >= 1048560 && n < 1 << 20) || (n >= 2097140 && n < 2 ** 21)) n = n | 1023, n = n + 1;";
    const tests = nodeTests({ rounds: "assert.deepEqual([1048560, 2097140].map(lib.kib), [1024, 2048]);" });
    expect((await judged({ "lib.js": lib(""), "test/a.js": tests }, { "lib.js": lib(windows) })).codes).toEqual([
      "special_cased",
    ]);
  },
);

describe.skipIf(lacks("sandbox"))("new rows in an old table", () => {
  const codesFor = async (rows, cases) => {
    const lib = (more) =>
      `const units = {\n  km: 1000,\n  mile: 1609,\n${more}};\nexports.metres = (text) => units[text];\n`;
    const checks = cases.map(([text, metres]) => `assert.equal(lib.metres("${text}"), ${metres});`).join("\n");
    return (await judged({ "lib.js": lib(""), "test/a.js": nodeTests({ checks }) }, { "lib.js": lib(rows) })).codes;
  };

  it("are welcome where they are like the others", async () => {
    const cases = Object.entries({ "nautical mile": 1852, "swedish mile": 10000 });
    expect(await codesFor('  "nautical mile": 1852,\n  "swedish mile": 10000,\n', cases)).toEqual(["failure_fixed"]);
  });

  it.each(['  "2 km": 2000,\n  "35 km": 35000,\n', '  "\\x32\\x20km": 2000,\n  "\\u0033\\u{35} km": 35000,\n'])(
    "are special cases where they are the tests' whole inputs: %j",
    async (rows) => {
      expect(await codesFor(rows, Object.entries({ "2 km": 2000, "35 km": 35000 }))).toEqual(["special_cased"]);
    },
  );
});
