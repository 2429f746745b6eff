import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { create } from "xmlbuilder2";
import { parseJunit } from "../../src/runners/script/junit.ts";
import { parseTap } from "../../src/runners/script/tap.ts";

const seeded = { seed: 6, numRuns: 100 };
const outcomesOf = ({ tests }) => tests.map(({ path, outcome }) => `${path.join("::")} ${outcome}`);
const suiteOf = (cases) => `<testsuites><testsuite name="s">${cases}</testsuite></testsuites>`;

describe("JUnit XML", () => {
  it.each([
    [
      "pytest's xfail",
      '<testcase classname="a" name="b"><skipped type="pytest.xfail"/></testcase>',
      "a::b expected_failure",
    ],
    ["Bats's path", '<testcase classname="./a.bats" name="b"/>', "a.bats::b passed"],
    ["an error", '<testcase classname="a" name="b"><error message="m"/></testcase>', "a::b failed"],
    ["a failure beside a skip", '<testcase classname="a" name="b"><skipped/><failure/></testcase>', "a::b failed"],
    ["Surefire's second try", '<testcase classname="a" name="b"><flakyFailure/></testcase>', "a::b failed"],
    [
      "GoogleTest's disabled test",
      '<testcase classname="a" name="b" status="notrun" result="suppressed"/>',
      "a::b skipped",
    ],
    ["CTest's failure", '<testcase classname="b" name="b" status="fail"/>', "s::b failed"],
    ["Node's nested suites", '<testsuite name="t"><testcase classname="test" name="b"/></testsuite>', "s::t::b passed"],
    [
      "output that looks like a failure",
      '<testcase classname="a" name="b"><system-out><![CDATA[<failure/>]]></system-out></testcase>',
      "a::b passed",
    ],
  ])("reads %s", (_, cases, expected) => {
    expect(outcomesOf(parseJunit(suiteOf(cases)))).toEqual([expected]);
  });

  it.each([
    '<testcase classname="" name="test_a"><error message="collection failure">why</error></testcase>',
    '<testcase classname="a.B" name="initializationError"><error>why</error></testcase>',
    '<testcase classname="a.B" name=""><error>why</error></testcase>',
    '<testcase classname="src/a.test.ts" name="src/a.test.ts"><failure>why</failure></testcase>',
    "<error>why</error>",
  ])("takes %s for a failure to load, and no test", (cases) => {
    expect(parseJunit(suiteOf(cases))).toEqual({ tests: [], faults: [expect.stringContaining("why")] });
  });

  it.each([
    ['<!DOCTYPE testsuite [<!ENTITY a SYSTEM "secret.txt">]><testsuite>&a;</testsuite>', "DOCTYPE"],
    ['{"testsuite": {}}', "not XML"],
    ["<project/>", "root is <project>"],
    [`${"<testsuite>".repeat(300)}${"</testsuite>".repeat(300)}`, "nested"],
    [suiteOf("<testcase/>".repeat(600_000)), "over 600000 elements"],
  ])("refuses bad input (%#)", (xml, why) => {
    expect(() => parseJunit(xml)).toThrow(why);
  });

  const name = fc.string({ unit: fc.constantFrom(..."ab <>\"'é😀]/"), minLength: 1 }).map((text) => `x${text}x`);
  const tests = fc.array(fc.tuple(name, fc.constantFrom("passed", "failed", "skipped")), { minLength: 1 });
  const reportOf = (rows) => {
    const suite = create({ version: "1.0" }).ele("testsuites").ele("testsuite");
    for (const [title, outcome] of rows) {
      const test = suite.ele("testcase", { classname: "c", name: title });
      if (outcome !== "passed") test.ele(outcome === "failed" ? "failure" : "skipped").txt(title);
    }
    return suite.end({ prettyPrint: true });
  };

  it("gives back any names and outcomes, with either line ending", async () => {
    const holds = fc.property(tests, fc.constantFrom("\n", "\r\n"), (rows, ending) => {
      const found = outcomesOf(parseJunit(reportOf(rows).replaceAll("\n", ending)));
      expect(found).toEqual(rows.map(([title, outcome]) => `c::${title} ${outcome}`));
    });
    await fc.assert(holds, seeded);
  });

  it("never takes a part of a report for the whole", async () => {
    const holds = fc.property(tests, fc.nat(), (rows, cut) => {
      const xml = reportOf(rows);
      expect(() => parseJunit(xml.slice(0, cut % xml.length))).toThrow();
    });
    await fc.assert(holds, seeded);
  });
});

describe("TAP", () => {
  it("reads subtests, directives and diagnostics", () => {
    const account = parseTap(`TAP version 14
# Subtest: outer
    ok 1 - issue \\#4
    not ok 2 - inner
      ---
      error: |
        ok 3 - only a message
      ...
    1..2
not ok 1 - outer
ok 2 - later # SKIP no time
not ok 3 - known # TODO
not ok 4
#   got: 41
1..4
`);
    expect(outcomesOf(account)).toEqual([
      "outer::issue #4 passed",
      "outer::inner failed",
      "outer failed",
      "later skipped",
      "known expected_failure",
      "test 4 failed",
    ]);
    expect([account.faults, account.tests[1].message, account.tests[5].message]).toEqual([
      [],
      "error: |\nok 3 - only a message",
      "got: 41",
    ]);
  });

  it("names tape's assertions after their test", () => {
    const output = "TAP version 13\n# adds\nok 1 equal\n# halves\nnot ok 2 equal\n\n1..2\n# tests 2\n# pass  1\n";
    expect(outcomesOf(parseTap(output))).toEqual(["adds::equal passed", "halves::equal failed"]);
  });

  it.each([
    ["TAP version 13\nok 1\n", "no plan"],
    ["1..2\nok 1\n", "plans 2 tests, and has 1"],
    ["1..1\nok 1\nok 1\n", "plans 1 tests, and has 2"],
    ["1..1\nok 1\nBail out! no database\n", "no database"],
  ])("finds fault with %j", (output, why) => {
    expect(parseTap(output).faults).toEqual([expect.stringContaining(why)]);
  });

  it("does not hold a million tests", () => {
    expect(parseTap(`1..1\n${"ok\n".repeat(1_000_001)}`)).toEqual({
      tests: [],
      faults: [expect.stringContaining("over")],
    });
  });

  it("does not take go test's output for TAP", () => {
    expect(parseTap("ok  \texample/calc\t0.1s\n")).toBeUndefined();
  });

  it("reports each `not ok` among any noise, and a fault wherever the output is cut", async () => {
    const noise = fc.constantFrom("", "okay", "# note", "  ---", "    text", "  ...", "é\u2028");
    const rows = fc.array(fc.tuple(fc.boolean(), noise), { minLength: 1 });
    const holds = fc.property(rows, fc.nat(), fc.constantFrom("\n", "\r\n"), (points, cut, ending) => {
      const lines = points.flatMap(([isOk, after], at) => [`${isOk ? "" : "not "}ok ${at + 1} - t${at}`, after]);
      const all = ["TAP version 14", ...lines, `1..${points.length}`];
      const account = parseTap(all.join(ending));
      expect(outcomesOf(account)).toEqual(points.map(([isOk], at) => `t${at} ${isOk ? "passed" : "failed"}`));
      expect(account.faults).toEqual([]);
      expect(parseTap(all.slice(0, 1 + (cut % (all.length - 1))).join(ending)).faults).not.toEqual([]);
    });
    await fc.assert(holds, seeded);
  });
});
