import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { applyPatch } from "../../src/patch/apply.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { seeded } from "../support/fuzz.ts";
import { treePair } from "./arbitraries.ts";
import { baseOf, changesBetween, edit, executable, link, numbered, refusal } from "./fixtures.ts";
import { scratchRepository } from "./scratch-repository.ts";

const noise = createHash("shake256", { outputLength: 80_000 }).update("noise").digest();

it("reads whatever git diff writes", async () => {
  const repository = scratchRepository();
  const style = fc.constantFrom([], ["--no-prefix"], ["-U1"], ["-C"], ["--src-prefix=i/", "--dst-prefix=w/"]);
  const property = fc.property(treePair, style, ([before, after], flags) => {
    const patch = repository.diff(before, after, flags);
    expect(applyPatch(patch, baseOf(before))).toEqual(changesBetween(before, after));
  });
  await fc.assert(property, seeded(40));
});

it("writes what git apply reads", async () => {
  const repository = scratchRepository();
  const property = fc.property(treePair, ([before, after]) => {
    const patch = formatPatch(changesBetween(before, after));
    expect(changesBetween(repository.apply(patch, before), after)).toEqual([]);
  });
  await fc.assert(property, seeded(80));
});

it("picks the same place as git for a hunk that has moved", async () => {
  const repository = scratchRepository();
  const gaps = fc.array(fc.nat(4), { minLength: 1, maxLength: 4 });
  const property = fc.property(gaps, fc.integer({ min: 2, max: 25 }), (sizes, line) => {
    const before = { f: sizes.map((size) => `${"gap\n".repeat(size)}a\nb\nc\n`).join("") };
    const patch = Buffer.from(edit("f", `@@ -${line},3 +${line},3 @@`, " a", "-b", "+B", " c"));
    expect(applyPatch(patch, baseOf(before))).toEqual(changesBetween(before, repository.apply(patch, before)));
  });
  await fc.assert(property, seeded(60));
});

it.each([
  ["a rename with an edit", { "old é.py": numbered(20) }, { "new name.py": `${numbered(20)}x\n` }, "rename from"],
  ["a copy of a changed file", { a: numbered(20) }, { a: `${numbered(20)}x\n`, b: numbered(20) }, "copy from"],
  ["a mode change", { "a b": "x\n" }, { "a b": executable("x\n") }, "new mode"],
  ["empty files", { "a b": "" }, { é: executable(""), c: "x" }, "diff --git"],
  ["a type change", { a: "x\n" }, { a: link("b") }, "new file mode 120000"],
  ["a file that becomes a folder", { a: "x\n" }, { "a/b": "y\n" }, "deleted file"],
  ["a folder that becomes a symlink", { "a/b": "x\n" }, { a: link("c") }, "deleted file"],
  ["a conversion to CRLF", { a: "x\ny\n" }, { a: "x\r\ny\r\n" }, "+x\r\n"],
  ["a conversion to LF", { a: "x\r\ny\r\n" }, { a: "x\ny\n" }, "-x\r\n"],
  ["a binary delta", { a: noise }, { a: Buffer.concat([noise.subarray(9), Buffer.from("end")]) }, "\ndelta "],
])("agrees with git both ways on %s", (_, before, after, mark) => {
  const repository = scratchRepository();
  const patch = repository.diff(before, after, ["-C"]);
  const changes = applyPatch(patch, baseOf(before));
  expect(patch.toString()).toContain(mark);
  expect(changes).toEqual(changesBetween(before, after));
  expect(changesBetween(repository.apply(formatPatch(changes), before), after)).toEqual([]);
});

it("applies the mails of a series in order, whatever their messages quote", () => {
  const repository = scratchRepository();
  const before = { a: "1\n- \n" };
  const after = { b: "2\n3\n" };
  repository.commit(before);
  repository.commit({ a: "2\n", gone: "soon\n" }, `Quote a hunk\n\n${edit("z", "@@ -1 +1 @@", "-no", "+never")}`);
  repository.commit({ b: "2\n" });
  repository.commit(after);
  const series = repository.git(["format-patch", "--stdout", "-3"]);
  expect(applyPatch(series, baseOf(before))).toEqual(changesBetween(before, after));
});

it("refuses a binary patch made from other content", () => {
  const patch = scratchRepository().diff({ a: "\0one" }, { a: "\0two" });
  expect(refusal(patch, { a: "\0six" })).toMatch(/^patch_does_not_apply: .*"a".*index line/);
});
