import { describe, expect, it } from "vitest";
import { applyPatch } from "../../src/patch/apply.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { applied, baseOf, changesBetween, create, edit, lines, link, outcome, refusal, rename } from "./fixtures.ts";

const BODY = [" a", "-b", "+B", " c"];
const HUNK = ["@@ -1,3 +1,3 @@", ...BODY];
const OLD = "a\nb\nc\n";
const NEW = "a\nB\nc\n";
const fix = (path) => edit(path, ...HUNK);

describe("file names", () => {
  it.each([
    ["a.py.orig", "a.py"],
    ["a.py", "a.py.new"],
    ["./a.py", "./a.py"],
    ["old/a.py\t2024-01-02 03:04:05.000000000 +0100", "new/a.py\t2024-01-02 03:04:06.000000000 +0100"],
    ["a.py  2024-01-02 03:04:05", "a.py  2024-01-02 03:04:06"],
  ])("takes %j and %j for a.py", (from, to) => {
    const patch = lines(`--- ${from}`, `+++ ${to}`, ...HUNK);
    expect(applied(patch, { "a.py": OLD, "a.py.orig": OLD })).toEqual({ "a.py": NEW });
  });

  it.each(["voilà", "two words.py", "a/b/c"])("reads the bare name %s", (path) => {
    expect(applied(`diff --git a/${path} b/${path}\n${fix(path)}`, { [path]: OLD })).toEqual({ [path]: NEW });
  });

  it("finds a file whose accents are spelt the other way, and still lets a patch respell them", () => {
    const [composed, split] = ["caf\u00e9", "cafe\u0301"];
    expect(applied(fix(split), { [composed]: OLD })).toEqual({ [composed]: NEW });
    expect(applied(rename(composed, "g"), { [split]: OLD })).toEqual({ [split]: null, g: OLD });
    expect(applied(rename(split, composed), { [split]: OLD })).toEqual({ [split]: null, [composed]: OLD });
  });

  it("takes the epoch of diff -N for a missing file", () => {
    const [now, epoch] = ["2024-01-02 03:04:05.000000000 -0800", "1969-12-31 16:00:00.000000000 -0800"];
    const patch =
      lines("diff -ruN old/x new/x", `--- old/x\t${now}`, `+++ new/x\t${epoch}`, "@@ -1 +0,0 @@", "-x") +
      lines("diff -ruN old/y new/y", `--- old/y\t${epoch}`, `+++ new/y\t${now}`, "@@ -0,0 +1 @@", "+y");
    expect(applied(patch, { x: "x\n" })).toEqual({ x: null, y: "y\n" });
  });

  it("keeps a real folder named b when the patch has no prefixes", () => {
    const patch = lines("--- f", "+++ f", ...HUNK) + create("new");
    expect(applied(patch, { f: OLD })).toEqual({ f: NEW, "b/new": "new\n" });
  });
});

describe("sections", () => {
  it("swaps two names", () => {
    expect(applied(rename("x", "y") + rename("y", "x"), { x: "1", y: "2" })).toEqual({ x: "2", y: "1" });
  });

  it("drops a change that changes nothing", () => {
    expect(applied(edit("f", "@@ -1 +1 @@", "-a", "+a"), { f: "a\n" })).toEqual({});
  });

  const deletion = lines("--- a/f", "+++ /dev/null", "@@ -1,3 +0,0 @@", "-a", "-b", "-c");
  it.each([
    [fix("f") + fix("f"), /^duplicate_path: "f"/],
    [deletion + create("f"), /^duplicate_path/],
    [fix("f") + rename("f", "g"), /^duplicate_path/],
    [create("f"), /^patch_does_not_apply: .*already exists/],
    [rename("f", "long"), /"long": the file already exists/],
    [fix("missing"), /"missing": there is no such file/],
    [deletion.replace("a/f", "a/long"), /holds more than the deletion removes/],
    [lines("diff --git a/l b/l", "old mode 100644", "new mode 100755"), /it is a symlink/],
  ])("refuses a section at odds with the tree (%#)", (patch, message) => {
    expect(refusal(patch, { f: OLD, long: `${OLD}d\n`, l: link("f") })).toMatch(message);
  });

  it.each([
    create("../x"),
    create(".git/hooks/pre-commit"),
    create("out/x"),
    rename("../x", "y"),
    rename("f", "out/x"),
    lines("--- /x", "+++ /x", ...HUNK),
    lines("--- ../f", "+++ new/f", ...HUNK),
    lines('--- "a/\\056\\056/x"', '+++ "b/\\056\\056/x"', ...HUNK),
  ])("refuses an unsafe path without reading it (%#)", (patch) => {
    const base = baseOf({ f: OLD }, { out: link("..") });
    expect(outcome(() => applyPatch(Buffer.from(patch), base))).toMatch(/^unsafe_path/);
    expect(base.reads.filter((path) => path.includes("/"))).toEqual([]);
  });
});

describe("a project inside a repository", () => {
  const options = { prefix: "packages/a/" };
  const tree = { f: OLD, "README.md": OLD };

  it.each(["", "packages/a/"])("takes paths that start with %j", (start) => {
    expect(applied(fix(`${start}f`) + create(`${start}g`), tree, options)).toEqual({ f: NEW, g: "new\n" });
  });

  it.each([fix("packages/a/f") + fix("README.md"), fix("packages/b/f"), create("packages/ab/f")])(
    "refuses a path outside it (%#)",
    (patch) => expect(refusal(patch, tree, options)).toMatch(/^unsafe_path: .*outside the project/),
  );

  it.each(["app/f", "app/app/f"])("finds %s when the project has a folder of its own name", (path) => {
    expect(applied(fix(path), { "app/f": OLD }, { prefix: "app/" })).toEqual({ "app/f": NEW });
  });
});

describe("line endings and BOMs", () => {
  const patch = `diff --git a/f b/f\n${fix("f")}`;
  const crlf = (text) => text.replaceAll("\n", "\r\n");

  describe.each([
    ["clean", patch],
    ["saved with CRLF", crlf(patch)],
    ["saved with a BOM", `\ufeff${patch}`],
    ["saved with CR", patch.replaceAll("\n", "\r")],
    ["saved by PowerShell's >", Buffer.from(`\ufeff${crlf(patch)}`, "utf16le")],
    ["without its last newline", patch.trimEnd()],
    ["with all three faults", `\ufeff${crlf(patch).trimEnd()}`],
  ])("a patch %s", (_, saved) => {
    it.each([
      ["LF", OLD, NEW],
      ["CRLF", crlf(OLD), crlf(NEW)],
      ["BOM", `\ufeff${OLD}`, `\ufeff${NEW}`],
    ])("applies to a file with %s", (_kind, before, after) => {
      expect(applied(saved, { f: before })).toEqual({ f: after });
    });
  });

  it("takes patches that were saved in different ways, and then joined", () => {
    expect(applied(`${patch}\ufeff${crlf(rename("g", "h"))}`, { f: OLD, g: "" })).toEqual({ f: NEW, g: null, h: "" });
  });

  it.each([
    ["b", "b\r", /expects "b\\n", but the file has "b\\r\\n".* only in their line ends/],
    ["    b", "\tb", /only in white space: .*tabs into spaces/],
    ["b", "b  ", /only in white space: .*trimmed/],
    ["caf├⌐", "café", /only in how accents are encoded/],
    ["cafe\u0301", "café", /only in how accents are encoded/],
  ])("names the damage where the patch has %j for %j", (typed, actual, cause) => {
    expect(refusal(patch.replace("-b\n", `-${typed}\n`), { f: `a\n${actual}\nc\n` })).toMatch(cause);
  });

  it("puts Windows-1252 only in a file that has it already, or that git says is to have it", () => {
    const saved = Buffer.from(patch.replace("+B", "+é"), "latin1");
    expect(refusal(saved, { f: OLD })).toMatch(/^patch_does_not_apply: .*Windows-1252/);
    expect(refusal(saved, { f: Buffer.from(`${OLD}é\n`, "latin1") })).toBe("accepted");
    const meant = changesBetween({ f: OLD }, { f: Buffer.from("é\n", "latin1") });
    expect(applyPatch(formatPatch(meant), baseOf({ f: OLD }))).toEqual(meant);
  });
});

describe("placing hunks", () => {
  it.each(["@@ -1,9 +1,9 @@", "@@ -1,2 +1,2 @@", "@@ -40 +40 @@"])("recounts under %s", (header) => {
    expect(applied(`${edit("f", header, ...BODY)}\n`, { f: `top\n${OLD}end\n` })).toEqual({ f: `top\n${NEW}end\n` });
  });

  it("does not let a count that is too high swallow the next file's header", () => {
    expect(applied(edit("f", "@@ -1,4 +1,4 @@", ...BODY) + fix("g"), { f: OLD, g: OLD })).toEqual({ f: NEW, g: NEW });
  });

  it("recounts the last hunk of a mail", () => {
    expect(applied(edit("f", "@@ -1,9 +1,9 @@", ...BODY, "-- ", "2.39.5", ""), { f: OLD })).toEqual({ f: NEW });
  });

  it("takes a recounted hunk that fits twice only at its stated line", () => {
    const tree = { f: OLD + OLD };
    expect(applied(edit("f", "@@ -4,9 +4,9 @@", ...BODY), tree)).toEqual({ f: OLD + NEW });
    expect(refusal(edit("f", "@@ -3,9 +3,9 @@", ...BODY), tree)).toMatch(/hunk 1 \(@@ -3,9 \+3,9 @@\) .* 1 and 4/);
  });

  it("accepts a blank context line without its space", () => {
    expect(applied(edit("f", "@@ -1,3 +1,3 @@", "", "-b", "+B", ""), { f: "\nb\n\n" })).toEqual({ f: "\nB\n\n" });
  });

  it("applies hunks without context, in any order", () => {
    const patch = edit("f", "@@ -3 +3,0 @@", "-c", "@@ -1,0 +2 @@", "+new");
    expect(applied(patch, { f: OLD })).toEqual({ f: "a\nnew\nb\n" });
  });

  it("lands an edit that holds a code fence, from inside a fenced reply", () => {
    const patch = edit("f", "@@ -1,2 +1,4 @@", " ```", "+x", "+```", " end");
    const reply = `Here:\n\`\`\`diff\n${patch}\`\`\`\n- it fixes the docs\n`;
    expect(applied(reply, { f: "```\nend\n" })).toEqual({ f: "```\nx\n```\nend\n" });
  });

  it.each([
    ["with fuzz", fix("f"), "a\nb\nC\n", /"f": hunk 1 .* At line 3 it expects "c\\n"/],
    ["in reverse", fix("f"), NEW, /applied already/],
    ["twice", edit("f", "@@ -1 +1,2 @@", " a", "+b"), "a\nb\n", /applied already/],
    ["over another hunk", edit("f", ...HUNK, ...HUNK), OLD, /hunk 2 .* overlaps/],
    ["so as to join lines", edit("f", "@@ -1 +1 @@", "-a", "+A", "\\ No newline"), OLD, /join two lines/],
    ["by a wrong number alone", edit("f", "@@ -9,0 +10 @@", "+x"), OLD, /no context/],
  ])("never applies %s", (_, patch, content, message) => {
    expect(refusal(patch, { f: content })).toMatch(message);
  });
});
