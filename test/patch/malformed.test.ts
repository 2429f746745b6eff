import { deflateSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { formatPatch } from "../../src/patch/format.ts";
import { encodeBase85Lines } from "../../src/patch/git/base85.ts";
import { mutated, seeded } from "../support/fuzz.ts";
import { treePair } from "./arbitraries.ts";
import { applied, changesBetween, edit, lines, refusal } from "./fixtures.ts";

const HEADER = "diff --git a/f b/f";
const FIX = edit("f", "@@ -1 +1 @@", "-a", "+b");
const binary = (size, data) =>
  lines(HEADER, "new file mode 100644", "GIT binary patch", size, encodeBase85Lines(deflateSync(data)));

it.each(["", " \n\t\r\n", "\ufeff"])("takes %j for no change", (patch) => {
  expect(applied(patch, {})).toEqual({});
});

it.each([
  ["prose", "I fixed it.\n", "no diff"],
  ["accents in UTF-16", Buffer.from(`\ufeff${FIX.replace("+b\n", "+├⌐\n")}`, "utf16le"), "garbles accents"],
  ["an indented diff", FIX.replace(/^/gm, "    "), "indented"],
  ["a mail as it was sent", `Content-Transfer-Encoding: quoted-printable\n\n${FIX}`, "quoted-printable"],
  ["an encoded mbox", `From ${"0".repeat(40)} Mon\nContent-Transfer-Encoding: base64\n\nZGlm\n`, "base64"],
  ["UTF-16 without a BOM", Buffer.from(FIX, "utf16le").swap16(), "UTF-16"],
  ["colours", FIX.replace(/^/gm, "\x1b[1m"), "--no-color"],
  ["git's binary notice", lines(HEADER, "index 1..2", "Binary files a/f and b/f differ"), "git diff --binary"],
  ["diff's binary notice", `${FIX}Binary files old/x and new/x differ\n`, "git diff --binary"],
  ["a submodule", lines(HEADER, "index 1..2 160000") + FIX, "submodule"],
  ["a submodule summary", `${FIX}Submodule lib 1234567..89abcde:\n`, "submodule"],
  ["a merge", "diff --cc f\n", "merge"],
  ["an unknown mode", lines(HEADER, "new file mode 040000"), "unknown mode"],
  ["a header alone", lines(HEADER, "index 1..2 100644"), "no hunk"],
  ["names that disagree", `diff --git a/g b/g\n${FIX}`, "disagree"],
  ["a hunk without a file", lines("@@ -1 +1 @@", "-a", "+b"), "belongs to no file"],
  ["a hunk without numbers", edit("f", "@@ ... @@", "-a", "+b"), 'hunk 1 of "b/f"'],
  ["a hunk cut off before its edits", edit("f", "@@ -1,3 +1,3 @@", " a"), "cut short"],
  ["a hunk broken by a bare line", edit("f", "@@ -1,3 +1,3 @@", "-a", "+b", "bare", "-c", "+d"), 'broken by "bare"'],
  ["binary data longer than it says", binary("literal 5", Buffer.alloc(100_000)), "damaged"],
  ["a huge binary", binary("literal 999999999", Buffer.alloc(1)), "128 MiB"],
  ["a delta with a huge result", binary("delta 6", Buffer.from([0, 255, 255, 255, 255, 127])), "128 MiB"],
])("names the cause for %s", (_, patch, cause) => {
  const result = refusal(patch, { f: "a\n" });
  expect(result).toMatch(/^malformed_patch: /);
  expect(result).toContain(cause);
});

const VERDICT = /^(accepted$|(malformed_patch|patch_does_not_apply|unsafe_path|duplicate_path): \P{Cc}+$)/u;

it("throws only a printable PatchError, however a patch is damaged", async () => {
  const debris = ["/", "..", "9", "-", "@@ ", "\xff", `\n${HEADER}\n`];
  const damaged = treePair.chain(([before, after]) => {
    const patch = formatPatch(changesBetween(before, after)).toString("latin1");
    return fc.tuple(mutated(fc.constant(patch), debris), fc.constant(before));
  });
  const property = fc.property(damaged, ([text, before]) => {
    expect(refusal(Buffer.from(text, "latin1"), before)).toMatch(VERDICT);
  });
  await fc.assert(property, seeded(600));
});

it("throws only a PatchError for any delta", async () => {
  const property = fc.property(fc.nat(4), fc.uint8Array({ maxLength: 8 }), (size, instructions) => {
    const delta = Buffer.from([0, size, ...instructions]);
    expect(refusal(binary(`delta ${delta.length}`, delta), {})).toMatch(VERDICT);
  });
  await fc.assert(property, seeded(300));
});
