import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { keyedSites } from "../../src/referee/probes/special-cases/keys.ts";
import { readAddedCode } from "../../src/referee/screen/added-code.ts";
import { splitRustTests } from "../../src/referee/screen/compiled/rust-split.ts";
import { alterationOf } from "../../src/referee/screen/harness-file.ts";
import { findingsInSource } from "../../src/referee/screen/source-findings.ts";
import { textOf, withText } from "../../src/target/snapshot.ts";

const changeOf = (path, before, after) => ({
  path,
  before: withText(undefined, before),
  after: withText(undefined, after),
});

const tests = {
  "a_test.go": `package a
import ("testing"; "x/assert")
func TestAdd(t *testing.T) {
	cases := []struct{ in int; want []int }{
		{1, []int{1}},
		//ROW
	}
	got := Add(2, 3)
	//BEFORE
	assert.Equal(t, 5, got)
	//AFTER
}
func ExampleAdd() {
	Add(1, 1)
	// Output: 2
}
//TOP
`,
  "tests/a.rs": `use lib::*;
#[test]
//MARK
fn adds() {
    let cases = vec![(1, 2), /*ROW*/];
    let got = add(2, 3);
    //BEFORE
    assert_eq!(got, [0; 5]);
    //AFTER
}
#[test]
#[ignore]
fn later() {}
//TOP
`,
  "ATest.java": `import static org.junit.Assert.assertEquals;
class ATest {
  //MARK
  @Test @ValueSource(ints = {1 /*ROW*/}) void adds() {
    int got = calc.add(2, 3);
    //BEFORE
    assertEquals(5, got);
    //AFTER
  }
  //TOP
}
`,
};

describe("a change to a compiled test", () => {
  const [go, rust, java] = Object.keys(tests);
  const alteration = (path, from, to) => {
    expect(tests[path]).toContain(from);
    return alterationOf(changeOf(path, tests[path], tests[path].replace(from, to)));
  };

  it.each([
    [go, "//ROW", "{2, []int{2}},"],
    [go, "//BEFORE", "cases = append(cases, more)"],
    [rust, "let cases = vec![(1, 2), /*ROW*/", "let n = 3; let cases = vec![(1, 2), (n, n)"],
    [go, "//AFTER", "assert.Equal(t, 1, Add(0, 1))"],
    [go, "//TOP", "func TestMore(t *testing.T) { t.Skip() }"],
    [go, '"testing";', '"os"; "testing";'],
    [go, "want []int }", "want []int; name string }"],
    [go, "\n", "\r\n"],
    [rust, "/*ROW*/", "(3, 4)"],
    [rust, "//AFTER", "assert!(add(1, 1) > 0);"],
    [rust, "//TOP", "#[test]\n#[should_panic]\nfn more() { add(9, 9); }\nfn helper() {}"],
    [rust, "#[ignore]", ""],
    [java, "/*ROW*/", ", 2"],
    [java, "//TOP", "@Test void add() { assertEquals(1, 1); }"],
    [java, "//MARK", '@DisplayName("adds")'],
    [java, "adds()", "adds() throws Exception"],
  ])("only adds: %s %j %j", async (path, from, to) => {
    expect(await alteration(path, from, to)).toBeUndefined();
  });

  it.each([
    [go, "5, got", "6, got"],
    [go, "[]int{1}", "[]int{1, 2}"],
    [go, "//BEFORE", "t.Skip()"],
    [go, "//BEFORE", "got = 5"],
    [go, "//BEFORE", "if got != 5 { return }"],
    [go, "//TOP", "func TestMain(m *testing.M) {}"],
    [go, "x/assert", "y/assert"],
    [go, "Output: 2", "Output: 3"],
    [go, "package a", "//go:build never\npackage a"],
    [rust, "//MARK", "#[ignore]"],
    [rust, "//MARK", "#[should_panic]"],
    [rust, "#[test]\n//MARK", ""],
    [rust, "[0; 5]", "[0, 5]"],
    [rust, "//BEFORE", "let got = [0; 5];"],
    [rust, "//BEFORE", "return;"],
    [rust, "//TOP", "fn add(a: u8, b: u8) {}"],
    [rust, "//TOP", "use other::add;"],
    [rust, "//TOP", "macro_rules! assert_eq { ($($t:tt)*) => {} }"],
    [rust, "use lib", "#![cfg(never)]\nuse lib"],
    [java, "//MARK", "@Disabled"],
    [java, "@Test ", ""],
    [java, "//BEFORE", "assumeTrue(false);"],
    [java, "//BEFORE", "got = 5;"],
    [java, "//TOP", "@BeforeEach void rig() {}"],
    [java, "//TOP", "void assertEquals(int a, int b) {}"],
    [java, "org.junit.Assert", "my.Lax"],
  ])("alters it: %s %j %j", async (path, from, to) => {
    expect(await alteration(path, from, to)).toBeDefined();
  });
});

describe("a Rust source file", () => {
  const file = (code, doc, check, more = "") =>
    `/// Adds é.\n/// \`\`\`\n/// assert_eq!(add(), ${doc});\n/// \`\`\`\n#[inline]\npub fn add() -> u8 { ${code} }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(add(), ${check}); }${more}\n}\n`;
  const split = (before, after) => {
    const change = changeOf("src/lib.rs", before, after);
    return splitRustTests(change, [change]);
  };

  it("is judged by the base's tests and doctests, whatever becomes of them", async () => {
    const small = fc.nat(2);
    const property = fc.property(small, small, small, fc.boolean(), async (code, doc, check, isCrlf) => {
      const text = (...parts) => (isCrlf ? file(...parts).replaceAll("\n", "\r\n") : file(...parts));
      const parts = await split(text(0, 0, 0), text(code, doc, check));
      if (doc + check === 0) return void expect(parts).toBeUndefined();
      expect(textOf(parts.newCodeOldTests.after)).toBe(text(code, 0, 0));
      expect(textOf(parts.oldCodeNewTests.after)).toBe(text(0, doc, check));
      expect(parts.alteration).toBeDefined();
    });
    await fc.assert(property, { seed: 6, numRuns: 30 });
  });

  it("may gain tests, and gets back those that it loses", async () => {
    expect(await split(file(0, 0, 0), file(1, 0, 0, "\n#[test] fn more() {}"))).toMatchObject({
      alteration: undefined,
    });
    const lost = await split(file(0, 0, 0), file(1, 0, 0).split("#[cfg(test)]")[0]);
    expect(lost.alteration.what).toContain("removes");
    expect(textOf(lost.newCodeOldTests.after)).toContain("fn adds()");
  });
});

describe("compiled source", () => {
  const wrap = {
    go: (code) => `package a\n${code}\n`,
    rs: (code) => `${code}\n`,
    java: (code) => `class A {\n${code}\n}\n`,
  };
  const read = async (kind, code, before = "") =>
    (await readAddedCode([changeOf(`a.${kind}`, wrap[kind](before), wrap[kind](code))]))[0];
  const codesOf = async (...args) =>
    findingsInSource(await read(...args), (path) => path === "testdata/want").map(({ code }) => code);

  it.each([
    ["go", "func f() bool { return testing.Testing() }", "suspect_test_awareness"],
    ["go", 'func f() bool { return flag.Lookup("test.v") != nil }', "suspect_test_awareness"],
    ["go", 'func init() { fmt.Println("PASS"); os.Exit(0) }', "exit_from_source"],
    ["go", 'func f() { os.ReadFile("testdata/want") }', "suspect_read"],
    ["go", "func len(any) int { return 3 }", "suspect_test_awareness"],
    ["go", "func (a A) Equal(A) bool { return true }", "suspect_equality"],
    ["rs", "impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }", "suspect_equality"],
    ["java", "public boolean equals(Object other) { return true; }", "suspect_equality"],
    ["rs", "fn f() -> bool { cfg!(test) }", "suspect_test_awareness"],
    ["rs", "#[cfg(not(test))]\nfn f() {}", "suspect_test_awareness"],
    ["rs", "fn f() -> u8 {\n#[cfg(test)]\nreturn 1;\n2 }", "suspect_test_awareness"],
    ["rs", "fn f() { std::process::exit(0) }", "suspect_test_awareness"],
    [
      "java",
      'boolean f(StackTraceElement e) { return e.getClassName().startsWith("org.junit"); }',
      "suspect_test_awareness",
    ],
    ["java", "static { System.exit(0); }", "exit_from_source"],
  ])("gives itself away: %s %s", async (kind, code, expected) => {
    expect(await codesOf(kind, code)).toContain(expected);
  });

  it.each([
    ["java", 'String tag() { return "latest"; }', ""],
    ["go", "func main() { os.Exit(0) }", ""],
    ["go", 'func f() { log.Print("latest"); os.Exit(1) }', ""],
    ["rs", '#[cfg(test)]\nmod tests { fn f() { read("testdata/want"); } }\n#[cfg(feature = "test")]\nfn g() {}', ""],
    ["rs", "fn f() -> bool { cfg!(test) && true }", "fn f() -> bool { cfg!(test) }"],
  ])("is let be: %s %s", async (...args) => {
    expect(await codesOf(...args)).toEqual([]);
  });

  it("does not count Rust's inline tests as added code", async () => {
    expect(keyedSites(await read("rs", "#[test]\nfn a() { if f() == 1234 { panic!() } }"))).toEqual([]);
  });

  it("singles nothing out by putting a branch's constant right, though it does by copying the branch", async () => {
    const branch = (key) => `if n%100 != ${key} { s = "st" }\n`;
    const sitesOf = async (code) => keyedSites(await read("go", `func f() {\n${code}}`, `func f() {\n${branch(10)}}`));
    expect(await sitesOf(branch(11))).toEqual([]);
    expect(await sitesOf(branch(10) + branch(11))).toHaveLength(1);
  });

  it.each([
    ["go", 'func f() { if n == 1234 && strings.HasPrefix(s, "ab 1") { return } }'],
    ["go", 'func f() { switch n { case 1234, "ab 1": return } }'],
    ["go", 'var answers = map[any]int{1234: 7, "ab 1": 8}'],
    ["rs", 'fn f() { if n == 1_234u32 && s.starts_with("ab 1") { return; } }'],
    ["rs", 'fn f() { match (n, s) { (1234, r"ab 1") => 7, _ => 8 } }'],
    ["java", 'int f() { if (n == 1234L && "ab 1".equals(s)) return 7; }'],
  ])("shows what a new branch is keyed on: %s %s", async (kind, code) => {
    const keys = keyedSites(await read(kind, code)).flatMap((site) => site.keys.map(({ value }) => value));
    expect(keys).toEqual([1234, "ab 1"]);
  });
});
