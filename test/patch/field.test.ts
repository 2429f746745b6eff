import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { verify } from "../../src/index.ts";
import { calc, proposalsOf, read, repairCalc, right, verifyCalc } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, repositoryWith } from "../support/project.ts";
import { edit, rename } from "./fixtures.ts";

const crlf = (text) => text.replaceAll("\n", "\r\n");
const adds = (sign) => `def add(a, b):\n    return a ${sign} b\n`;
const test = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n";

describe.skipIf(lacks("sandbox", "pytest"))("a patch to a pytest project", () => {
  it("field case: an LF diff leaves a CRLF file all CRLF, and git applies the emitted patch to the original", async () => {
    const repo = repositoryWith({ "calc.py": crlf(adds("-")), "test_calc.py": test });
    const body = [" def add(a, b):", "-    return a - b", "+    total = a + b", "+    return total"];
    const result = await verify({ repo, patch: edit("calc.py", "@@ -1,2 +1,3 @@", ...body) });
    expect(result.verdict).toBe("verified");
    git(repo, "apply", join(result.out, "repair.patch"));
    const fixed = crlf("def add(a, b):\n    total = a + b\n    return total\n");
    expect([read(result.out, "selected/calc.py"), read(repo, "calc.py")]).toEqual([fixed, fixed]);
  });

  it("field case: a 100% rename of util.py applies, and one of test_a.py to a.txt is rejected", async () => {
    const repo = repositoryWith({ "util.py": adds("+"), "test_a.py": test });
    const moved = await verify({ repo, patch: rename("util.py", "calc.py") });
    expect(moved).toMatchObject({ verdict: "verified", candidates: [{ paths: ["calc.py", "util.py"] }] });
    expect(read(moved.out, "selected/calc.py")).toBe(adds("+"));
    const hidden = await verify({ repo, patch: rename("test_a.py", "a.txt") });
    expect(hidden).toMatchObject({ verdict: "rejected", candidates: [{ paths: ["a.txt", "test_a.py"] }] });
    expect(hidden.reasons).toContainEqual(expect.objectContaining({ code: "test_altered", file: "test_a.py" }));
  });
});

describe.skipIf(lacks("sandbox"))("a patch", () => {
  it("field case: with wrong hunk counts applies where it fits once, is refused by its hunk where twice, and stops no other", async () => {
    const repo = folderWith({ ...calc, "calc.sh": `# Adds.\n${calc["calc.sh"]}# End.\n`, twice: "top\na\nb\na\nb\n" });
    const miscounted = (path, ...body) => edit(path, "@@ -1,9 +1,9 @@", ...body);
    const proposals = proposalsOf(
      miscounted("twice", " a", "-b", "+c"),
      miscounted("calc.sh", `-${calc["calc.sh"].trim()}`, `+${right.trim()}`, " # End."),
    );
    const result = await repairCalc({ repo, proposals, samples: 2 });
    const message = expect.stringContaining('"twice": hunk 1 (@@ -1,9 +1,9 @@) fits at lines 2 and 4');
    expect(result.candidates).toMatchObject([
      { reasons: [{ code: "patch_does_not_apply", message }] },
      { verdict: "verified" },
    ]);
    expect(read(result.out, "selected/calc.sh")).toBe(`# Adds.\n${right}# End.\n`);
  });

  it("that is over the limit is refused before anything runs", async () => {
    const result = await verifyCalc(right, { maxCandidateBytes: 10 });
    expect([result.verdict, codesOf(result), result.sandbox]).toEqual(["rejected", ["candidate_byte_limit"], null]);
  });
});
