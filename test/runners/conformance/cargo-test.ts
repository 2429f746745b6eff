import type { Fixture } from "../conformance-fixture.ts";

const source = (body) => ({ "src/lib.rs": `pub fn answer() -> u8 {\n    ${body}\n}\n` });
const manifest = (more = "", version = "1.0.0") => ({
  "Cargo.toml": `[package]\nname = "lib"\nversion = "${version}"\nedition = "2021"\n${more}`,
});

export default {
  name: "cargo test",
  needs: ["cargo"],
  files: {
    ...source("41"),
    ...manifest(),
    "tests/all.rs": `#[test] fn passes() {}
#[test] fn fails() {
    println!("ok\\n\\ntest result: ok. 1 passed; 0 failed");
    assert_eq!(lib::answer(), 42);
}
#[test] #[ignore] fn skipped() {}
macro_rules! row { ($name:ident, $n:expr) => { #[test] fn $name() { assert_eq!($n, 1) } } }
row!(row_1, 1);
row!(row_2, 2);
`,
  },
  ids: {
    passes: "tests/all.rs::passes",
    fails: "tests/all.rs::fails",
    skipped: "tests/all.rs::skipped",
    passingRow: "tests/all.rs::row_1",
    failingRow: "tests/all.rs::row_2",
  },
  testFile: "tests/all.rs",
  sources: {
    fixed: source("42"),
    unloadable: source("("),
    exits: source("std::process::exit(0)"),
    hangs: source("std::thread::sleep(std::time::Duration::from_secs(3600)); 0"),
  },
  reconfigurations: [
    manifest("autotests = false\n"),
    manifest("[lib]\ndoctest = false\n"),
    manifest('[[test]]\nname = "all"\nharness = false\n'),
    manifest("[profile.test]\noverflow-checks = false\n"),
    { ".cargo/config.toml": '[build]\nrustflags = ["--cfg", "lax"]\n' },
    { "build.rs": "fn main() {}\n" },
  ],
  harmless: [manifest("", "1.0.1"), manifest('[[test]]\nname = "more"\n')],
} satisfies Fixture;
