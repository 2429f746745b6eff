import { utimesSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { check } from "../../src/index.ts";
import { readDoctests } from "../../src/runners/cargo-test/doctests.ts";
import { readBuild as readCargoBuild } from "../../src/runners/cargo-test/output.ts";
import { cargoRules } from "../../src/runners/cargo-test/rules.ts";
import { readBuild as readGoBuild } from "../../src/runners/go-test/output.ts";
import { goRules } from "../../src/runners/go-test/rules.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, writeFiles } from "../support/project.ts";
import { runSuite, snapshotOf } from "./support.ts";

const crate = (name, more = "") => `[package]\nname = "${name}"\nversion = "1.2.3"\nedition = "2021"\n${more}`;
const messageOf = (run, id) => run.results.find((result) => result.id === id).message;

describe.skipIf(lacks("sandbox", "go"))("go test", () => {
  it("runs every kind of test in every module, and goes on past what takes a binary down", async () => {
    const run = await runSuite({
      "go.mod": "module example.test/a\r\n\r\ngo 1.18\r\n",
      "go.work": "go 1.18\r\nuse (\r\n\t. // not tools\r\n\t./inner/\r\n)",
      "testdata/é x.txt": "data",
      "a_test.go": `package a
import ("fmt"; "os"; "os/exec"; "testing")
func TestMain(m *testing.M) { os.Exit(m.Run()) }
func TestPanics(t *testing.T) { t.Run("inner", func(*testing.T) { var m map[int]int; m[0] = 1 }) }
func TestCrashes(t *testing.T) { go panic("elsewhere"); select {} }
func TestExits(t *testing.T) { os.Exit(0) }
func TestReads(t *testing.T) { if _, err := os.ReadFile("testdata/é x.txt"); err != nil { t.Fatal(err) } }
func TestChild(t *testing.T) { if exec.Command(os.Args[0], "-test.run=TestReads").Run() != nil { t.Fail() } }
func FuzzSeeds(f *testing.F) { f.Add(1); f.Fuzz(func(*testing.T, int) {}) }
func Example() {
	fmt.Println(1)
	// Output: 2
}
`,
      "tagged_test.go": '//go:build never\n\npackage a\nimport "testing"\nfunc TestNever(t *testing.T) { t.Fail() }\n',
      "broken/b_test.go": "package b\nvar x int = nothing\n",
      "shared/s.go": "package shared\n",
      "inner/go.mod": "module example.test/inner\n",
      "inner/late_test.go": `package inner
import ("fmt"; "os"; "testing"; _ "example.test/a/shared")
func TestMain(m *testing.M) { m.Run(); fmt.Printf("%d leaks", "two"); os.Exit(3) }
func TestFine(*testing.T) {}
`,
      "tools/go.mod": "module example.test/tools\ngo 1.18\nrequire example.test/absent v1.0.0\n",
      "tools/go.sum": ["", "/go.mod"]
        .map((part) => `example.test/absent v1.0.0${part} h1:${"A".repeat(43)}=\n`)
        .join(""),
      "tools/t_test.go": 'package tools\nimport _ "example.test/absent"\n',
    });
    expect(run.outcomes).toEqual({
      "a_test.go::TestPanics": "failed",
      "a_test.go::TestPanics/inner": "failed",
      "a_test.go::TestCrashes": "crash",
      "a_test.go::TestExits": "failed",
      "a_test.go::TestReads": "passed",
      "a_test.go::TestChild": "passed",
      "a_test.go::FuzzSeeds": "passed",
      "a_test.go::FuzzSeeds/seed#0": "passed",
      "a_test.go::Example": "failed",
      broken: "failed",
      inner: "failed",
      "inner/late_test.go::TestFine": "passed",
      tools: "skipped",
    });
    expect(messageOf(run, "broken")).toMatch(/^it does not build: .*b_test.go:2:13: undefined: nothing/);
    expect(messageOf(run, "a_test.go::TestPanics/inner")).toMatch(/nil map at .*a_test.go:4/);
    expect(run.observations).toEqual([]);
  });
});

describe.skipIf(lacks("sandbox", "cargo"))("cargo test", () => {
  it("runs every kind of test in a workspace, and goes on past what takes a binary down", async () => {
    const run = await runSuite({
      "é x/Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["a", "m"]\n',
      "é x/m/Cargo.toml": crate("m", "[lib]\nproc-macro = true\ndoctest = false\n"),
      "é x/m/src/lib.rs": "#[test] fn loads() {}",
      "é x/a/Cargo.toml": crate("a", '[[test]]\nname = "own"\nharness = false\n'),
      "é x/a/build.rs": 'fn main() { println!("cargo:rustc-env=BUILT=yes") }',
      "é x/a/src/lib.rs": `/// \`\`\`
/// assert_eq!(a::one(), 1);
/// \`\`\`
/// \`\`\`
/// println!("test a/src/lib.rs - one (line 4) ... ok"); assert_eq!(a::one(), 2);
/// \`\`\`
pub fn one() -> u8 { 1 }
#[cfg(test)] mod tests;
`,
      "é x/a/src/tests.rs": `#[test] fn aborts() { std::process::abort() }
#[test] #[should_panic(expected = "right")] fn panics() { panic!("all right") }
#[test] #[should_panic(expected = "right")] fn panics_wrongly() { panic!("wrong") }
#[test] #[should_panic] fn stays_calm() {}
#[test] fn errs() -> Result<(), u8> { Err(7) }
#[test] fn finds_its_things() {
    for name in ["BUILT", "OUT_DIR"] { std::env::var(name).unwrap(); }
    assert_eq!(std::env::var("CARGO_PKG_VERSION").unwrap(), "1.2.3");
    std::fs::read("build.rs").unwrap();
}
`,
      "é x/a/tests/own.rs": "fn main() { std::process::exit(1) }",
      "é x/a/tests/broken.rs": "#[test] fn a() { nothing() }",
    });
    const outcomes = Object.entries(run.outcomes).map(([id, outcome]) => [id.replace("é x/a/", ""), outcome]);
    expect(Object.fromEntries(outcomes)).toEqual({
      "src/lib.rs::one (doctest)": "passed",
      "src/lib.rs::one (doctest 2)": "failed",
      "src/tests.rs::tests::aborts": "crash",
      "src/tests.rs::tests::panics": "passed",
      "src/tests.rs::tests::panics_wrongly": "failed",
      "src/tests.rs::tests::stays_calm": "failed",
      "src/tests.rs::tests::errs": "failed",
      "src/tests.rs::tests::finds_its_things": "passed",
      "é x/m/src/lib.rs::loads": "passed",
      "tests/own.rs::main": "failed",
      "tests/broken.rs": "failed",
    });
    expect(messageOf(run, "é x/a/tests/broken.rs")).toMatch(/broken.rs:1: cannot find function `nothing`/);
    expect(messageOf(run, "é x/a/src/lib.rs::one (doctest 2)")).toContain("left: 1 right: 2");
  });

  it("takes no kept build for a file that has changed, whatever the file's time", async () => {
    const source = (n) => ({ "src/lib.rs": `#[test] fn a() { assert_eq!(1, ${n}) }\n` });
    const repo = folderWith({ "Cargo.toml": crate("a", "[lib]\ndoctest = false\n"), ...source(1) });
    expect(codesOf(await check({ repo }))).toEqual(["tests_pass"]);
    writeFiles(repo, source(2));
    utimesSync(join(repo, "src/lib.rs"), 1, 1);
    expect(codesOf(await check({ repo }))).toEqual(["test_failed"]);
  });

  it("says what to do where a crate was never downloaded", async () => {
    const files = {
      "Cargo.toml": crate("a", '[dependencies]\nnever-downloaded = "1"\n'),
      "src/lib.rs": "#[test] fn a() {}",
    };
    await expect(runSuite(files)).rejects.toMatchObject({
      code: "missing_dependency",
      message: expect.stringContaining("--install"),
    });
  });
});

describe("the harness", () => {
  const rolesBy = (rules, files) =>
    Object.keys(files)
      .filter((path) => /\.(go|rs)$/.test(path))
      .map((path) => {
        const isHarness = rules.holdsTests(path, () => files[path]) || rules.isSupport(path);
        return [path, isHarness ? "harness" : rules.isSource(path) && "source"];
      });

  it("of Go has the packages that exist for tests alone", () => {
    const files = {
      "helpers.go": 'package a\nimport "m/mock"',
      "a_test.go": 'package a\nimport (\n"m/internal/check"\n"m/mock"\n"x/assert"\n"m/parser"\n)',
      "internal/check/check.go": 'package check\nimport "testing"',
      "mock/mock.go": "package mock",
      "parser/parser.go": "package parser",
      "vendor/x/assert/assert.go": "package assert",
    };
    const harness = rolesBy(goRules(snapshotOf(files), [{ folder: ".", name: "m" }]), files).filter(
      ([, role]) => role !== "source",
    );
    expect(harness.map(([path]) => path)).toEqual([
      "a_test.go",
      "internal/check/check.go",
      "vendor/x/assert/assert.go",
    ]);
  });

  it("of Rust has the modules that only a test build has", () => {
    const files = {
      "Cargo.toml": crate("a"),
      "src/lib.rs":
        '#[cfg(test)]\npub(crate) mod rig;\n#[cfg(any(test, feature = "x"))]\nmod mock;\nmod deep;\n#[test] fn a() {}',
      "src/rig/mod.rs": "",
      "src/mock.rs": "",
      "src/deep.rs": "#[cfg(all(unix, test))] mod tests;",
      "src/deep/tests.rs": "#[test] fn a() {}",
      "tests/common/mod.rs": "",
    };
    const harness = rolesBy(cargoRules(snapshotOf(files)), files).filter(([, role]) => role !== "source");
    expect(harness.map(([path]) => path)).toEqual(["src/rig/mod.rs", "src/deep/tests.rs", "tests/common/mod.rs"]);
  });
});

describe("the tools' output", () => {
  const seeded = { seed: 6, numRuns: 100 };

  it("keeps a doctest's id when its line moves, and takes no result from what it printed", async () => {
    const property = fc.property(fc.nat(999), fc.boolean(), (line, isReversed) => {
      const names = [1, 2].map((more) => `src/a b.rs - T<'a, B>::f (line ${line + more})`);
      const verdicts = [`test ${names[0]} - should panic ... ok`, `test ${names[1]} ... FAILED`];
      const printed = [
        "failures:",
        `---- ${names[1]} stdout ----`,
        "test src/x.rs - g (line 1) ... ok",
        "failures:",
        "test result: FAILED.",
      ];
      const results = readDoctests([...(isReversed ? verdicts.reverse() : verdicts), ...printed], ".");
      expect(results.map(({ id, outcome }) => [id, outcome])).toEqual([
        ["src/a b.rs::T<'a, B>::f (doctest)", "passed"],
        ["src/a b.rs::T<'a, B>::f (doctest 2)", "failed"],
      ]);
    });
    await fc.assert(property, seeded);
  });

  it("never passes a build that failed, whatever else it says", async () => {
    const noise = fc.array(fc.oneof(fc.string(), fc.json()).filter((line) => !line.startsWith("@")));
    const property = fc.property(noise, (lines) => {
      const go = readGoBuild(["@module .", ...lines, "@failed"], [{ folder: ".", name: "example.test/a" }]);
      const cargo = readCargoBuild(["@workspace .", "@project /a", "@build /b", ...lines, "@failed"]);
      expect([...go.failures, ...cargo.groups].map(({ id, outcome }) => `${id} ${outcome}`)).toEqual([
        ". failed",
        ". failed",
      ]);
    });
    await fc.assert(property, seeded);
  });
});
