import { readDoctests } from "../../../src/runners/cargo-test/doctests.ts";
import { readBuild as readCargoBuild } from "../../../src/runners/cargo-test/output.ts";
import { readBuild as readGoBuild } from "../../../src/runners/go-test/output.ts";
import { argumentsOf } from "../../../src/runners/maven/forks.ts";
import { surefireFilter } from "../../../src/runners/maven/patterns.ts";
import { parsePlan } from "../../../src/runners/maven/plan.ts";
import { missingPlugin } from "../../../src/runners/pytest/plugins.ts";
import { looksLikeJunit, parseJunit } from "../../../src/runners/script/junit.ts";
import type { Account } from "../../../src/runners/script/reported.ts";
import { parseTap } from "../../../src/runners/script/tap.ts";
import { Transcript } from "../../../src/runners/transcript.ts";

const isGreen = (tests: readonly { readonly outcome: string }[]): boolean =>
  tests.length > 0 && tests.every(({ outcome }) => outcome === "passed");
const isClean = (account: Account | undefined): boolean => account?.faults.length === 0 && isGreen(account.tests);

/** It throws to refuse a report. */
function readJunit(text: string): Account | undefined {
  if (!looksLikeJunit(text)) return undefined;
  try {
    return parseJunit(text);
  } catch {
    return undefined;
  }
}

function readReports(text: string): Transcript {
  const transcript = new Transcript(Infinity);
  for (const line of text.split("\n").filter(Boolean)) transcript.take(`${transcript.token} ${line}`);
  return transcript;
}

const linesOf = (values: readonly object[]): string => values.map((value) => JSON.stringify(value)).join("\n");
const test = { id: "a::b", file: "a", kind: "test", unit: "a::b", family: "a::b" };
const goBuild = (text: string): ReturnType<typeof readGoBuild> =>
  readGoBuild(text.split("\n"), [{ folder: ".", name: "m" }]);
const artifact = { package_id: "a#1.2.3", manifest_path: "/p/Cargo.toml", target: { kind: ["test"], name: "t" } };

/** Each sample of results has a failure in it. */
export const outputParsers = [
  {
    name: "TAP",
    sample:
      "TAP version 14\n# Subtest: a\n    ok 1 - b \\# # time=1ms\n    1..1\nok 1 - a\nnot ok 2 - c\n  ---\n  got: 41\n  ...\nok 3 # SKIP\n1..3\n",
    isSaved: true,
    read: parseTap,
    passes: (text) => isClean(parseTap(text)),
  },
  {
    name: "tape's TAP",
    sample: "TAP version 13\n# adds\nok 1 equal\nnot ok 2 equal\n\n1..2\n# tests 2\n# pass  1\n",
    read: parseTap,
    passes: (text) => isClean(parseTap(text)),
  },
  {
    name: "JUnit XML",
    sample: `<?xml version="1.0"?>
<!-- why -->
<testsuites><testsuite name="s">
<testcase classname="a" name="b" time="1,000.5"/>
<testcase classname="a.B" name="a.B"><failure message="m &amp; n"><![CDATA[got
41]]></failure></testcase>
</testsuite></testsuites>
`,
    isSaved: true,
    read: readJunit,
    passes: (text) => isClean(readJunit(text)),
  },
  {
    name: "a shim's reports",
    sample: linesOf([
      { type: "start", test },
      { type: "sample", call: "f", answer: { ending: "returned", value: { kind: "list", parts: [] }, args: [] } },
      { type: "result", test, outcome: "failed", message: "no", durationMs: 1 },
      { type: "end" },
    ]),
    read: (text) => readReports(text).current,
    passes: (text) => isGreen(readReports(text).results),
  },
  {
    name: "go test's build",
    sample:
      "@module .\n# m/a\na.go:1: no\nFAIL\tm/a [build failed]\n?   \tm/b\t[no test files]\nFAIL\n@unvetted\n@failed",
    read: goBuild,
    passes: (text) => goBuild(text).built.length > 0,
  },
  {
    name: "Cargo's build",
    sample: `@workspace .\n@project /p\n@build /b\n${linesOf([
      { reason: "build-script-executed", ...artifact, linked_paths: ["native=/b/l"], env: [["A", "b"]] },
      { reason: "compiler-artifact", ...artifact, executable: "/b/t", profile: { test: true } },
      { reason: "compiler-message", ...artifact, message: { level: "error", spans: [{ is_primary: true }] } },
    ])}\nerror: could not compile\n@failed`,
    read: (text) => readCargoBuild(text.split("\n")),
  },
  {
    name: "rustdoc's results",
    sample:
      "running 1 test\ntest src/a.rs - f (line 1) ... FAILED\n\nfailures:\n\n---- src/a.rs - f (line 1) stdout ----\ntest src/a.rs - g (line 9) ... ok\n\nfailures:\n    f\n\ntest result: FAILED. 0 passed",
    read: (text) => readDoctests(text.split("\n"), "."),
    passes: (text) => readDoctests(text.split("\n"), ".").some(({ outcome }) => outcome === "passed"),
  },
  {
    name: "Maven's plan",
    sample: linesOf([{ root: "/p", modules: [{ folder: "/p/a", failure: "no" }], compilations: [], executions: [] }]),
    read: (text) => parsePlan(text, "/q"),
  },
  {
    name: "Surefire's patterns",
    sample: "**/*IT.java, !a.B#c, %regex[.*[BC]Test\\.class], a/",
    read: (text) => surefireFilter([text], [text])(["a/BTest.class"]),
  },
  { name: "Surefire's argLine", sample: "@{a} -Db='c d' \"e\" $", read: (text) => argumentsOf(text, { a: "-ea" }) },
  {
    name: "pytest's complaints",
    sample: "error: unrecognized arguments: --cov=a -n\nError importing plugin \"a\": No module named 'b'",
    read: missingPlugin,
  },
];
