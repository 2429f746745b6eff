import { chmodSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { check, replayReceipt, verify } from "../../src/index.ts";
import { namedBy } from "../../src/runners/script/named-files.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, patchFor, readRunFile } from "../support/project.ts";
import { snapshotOf } from "./support.ts";

const buggy = { "lib.sh": "answer=41\n" };
const fix = { "lib.sh": "answer=42\n" };
const tap = '. ./lib.sh\necho 1..2\necho "ok 1 - steady"\n[ $answer = 42 ] || printf "not "\necho "ok 2 - answers"\n';
const passing = '<testsuite><testcase classname="a" name="b"/></testsuite>';

function judge(files, changes, options) {
  const repo = folderWith({ ...buggy, ...files });
  return verify({ repo, patch: patchFor(repo, changes), ...options });
}

describe("the files that a command names", () => {
  const files = {
    Makefile: "test: calc\n\t./calc | diff - data/expected.txt\n\tsh tools/run-tests.sh\ncalc: calc.c\n",
    "tools/run-tests.sh": '. "$ROOT/lib.sh"\n. ./asserts.sh\n',
    "tools/asserts.sh": "",
    "data/expected.txt": "",
    "my tools/go.sh": "",
    ...Object.fromEntries(["calc.c", "test_calc.c", "lib.sh"].map((name) => [name, ""])),
  };
  it.each([
    ["make test", ["Makefile", "data/expected.txt", "tools/asserts.sh", "tools/run-tests.sh"]],
    ["cc *.c && ./a.out", ["test_calc.c"]],
    ['sh "my tools/go.sh"', ["my tools/go.sh"]],
    ["cd tools && sh ./asserts.sh", ["tools/asserts.sh"]],
  ])("of `%s` leave the source out", (command, expected) => {
    expect([...namedBy(command, snapshotOf(files)).files].sort()).toEqual(expected);
  });
});

describe.skipIf(lacks("sandbox"))("--test-cmd", () => {
  it("verifies by TAP, says what it did not check, and replays", async () => {
    const result = await judge({ "go.sh": tap }, fix, { testCmd: "sh go.sh" });
    expect(result).toMatchObject({ verdict: "verified", reproductions: [{ test: "answers" }] });
    expect(readRunFile(result, "evidence.json").not_proved.join()).toContain("No canary was planted");
    expect(await replayReceipt({ dir: result.out })).toMatchObject({ matches: true });
  });

  it("grades an exit code as weaker", async () => {
    const result = await judge({}, fix, { testCmd: ". ./l*b.s? && [ $answer = 42 ]" });
    expect([result.verdict, readRunFile(result, "evidence.json").evidence_grade]).toEqual(["verified", "exit_code"]);
  });

  it("refuses a patch that mends the script", async () => {
    const result = await judge({ "go.sh": tap }, { "go.sh": tap.replace("42", "41") }, { testCmd: "sh go.sh" });
    expect([result.verdict, codesOf(result)]).toEqual(["rejected", expect.arrayContaining(["fixed_by_test_edit"])]);
  });

  it("does not count a report that the patch brings, or one behind a symlink", async () => {
    const outside = folderWith({ "r.xml": passing });
    const testCmd = `mkdir -p a; ln -s ${outside} b; ln -s ${outside}/r.xml a/link.xml; touch a/r.xml; false`;
    const result = await judge({}, { "a/r.xml": passing }, { testCmd, junit: "*/*.xml" });
    expect(result.reasons).toMatchObject([{ code: "still_failing", message: expect.stringContaining("no JUnit") }]);
  });

  it("shows a tool on the user's PATH, and nothing beside it, and does not wait for a server", async () => {
    const top = folderWith({
      "bin/mytool": '#!/bin/sh\ntop=$(dirname "$0")/..\ncat "$top/lib/part" && ! cat "$top/credentials"\n',
      "lib/part": "",
      credentials: "secret",
    });
    chmodSync(join(top, "bin/mytool"), 0o755);
    vi.stubEnv("PATH", `${top}/bin:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { tests } = await check({ repo: folderWith(buggy), testCmd: "sleep 600 & mytool" });
    expect(tests).toMatchObject([{ id: "command", outcome: "passed" }]);
  });

  it.each([
    [{ testCmd: "no-such-tool" }, "runner_unavailable", "no-such-tool"],
    [{ testCmd: "true", junit: "out.xml" }, "no_tests_found", "no JUnit report at out.xml"],
    [{ testCmd: "true", junit: "../out.xml" }, "usage_error", "outside the project"],
    [{ junit: "out.xml" }, "usage_error", "--test-cmd"],
    [{ testCmd: "yes", maxOutputBytes: 10_000 }, "output_limit", "10000 bytes"],
  ])("explains %j", async (options, code, words) => {
    const { reasons } = await judge({}, fix, options);
    expect(reasons[0]).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});
