import { describe, expect, it } from "vitest";
import { applyPatch } from "../../src/patch/apply.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { hunksOf } from "../../src/patch/hunks.ts";
import { applied, baseOf, changesBetween, create, edit, lines, numbered, refusal } from "./fixtures.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

// Each takes a second or two; quadratic work would take minutes.
describe("large inputs", { timeout: 30_000 }, () => {
  it("rewrites a large file with one hunk", () => {
    const before = { f: numbered(220_000) };
    const changes = changesBetween(before, { f: times(220_000, (index) => `line ${220_000 - index}\n`).join("") });
    const patch = formatPatch(changes);
    expect(patch.length).toBeGreaterThan(5_000_000);
    expect(hunksOf(changes[0])).toHaveLength(1);
    expect(applyPatch(patch, baseOf(before))[0].after.content.equals(changes[0].after.content)).toBe(true);
  });

  it("places many hunks that are all far from their stated lines", () => {
    const hunk = (at) => lines("@@ -2,3 +2,3 @@", ` line ${at + 1}`, `-line ${at + 2}`, "+x", ` line ${at + 3}`);
    const patch = edit("f") + times(30_000, (index) => hunk(index * 3)).join("");
    expect(applied(patch, { f: numbered(90_000) }).f.match(/x/g)).toHaveLength(30_000);
  });

  it("gives up searching a file of like lines", () => {
    const patch = edit("f", "@@ -2,9 +2,9 @@") + " a\n b\n".repeat(20_000) + lines("-b", " a");
    expect(refusal(patch, { f: "a\nb\n".repeat(100_000) })).toContain("too repetitive");
  });

  it("refuses a short patch that multiplies a large file", () => {
    const copies = times(1000, (index) => lines(`diff --git a/f b/${index}`, "copy from f", `copy to ${index}`));
    expect(refusal(copies.join(""), { f: Buffer.alloc(2 ** 20) })).toContain("more than 256 MiB");
  });

  it("checks many candidates against 100,000 paths", () => {
    const base = baseOf(Object.fromEntries(times(100_000, (index) => [`src/${index % 500}/${index}.py`, ""])));
    const changes = times(2000, (index) => applyPatch(Buffer.from(create(`src/new${index}.py`)), base));
    expect(changes.flat()).toHaveLength(2000);
    expect(applyPatch(Buffer.from(times(20_000, (index) => create(`new/${index}`)).join("")), base)).toHaveLength(
      20_000,
    );
  });
});
