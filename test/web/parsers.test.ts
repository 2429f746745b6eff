import * as fc from "fast-check";
import { expect, it } from "vitest";
import { diffOf } from "../../src/evidence/page/diff.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { advance, noRace } from "../../web/app/race-state.ts";
import { highlight } from "../../web/run/highlight.ts";

const seeded = { seed: 8, numRuns: 200 };
const pieces = [
  "a",
  " ",
  "`",
  "```",
  "\\",
  "## Notes",
  "@me",
  "#1",
  "www.x",
  "-- a",
  "++ b",
  "diff --git a b",
  "\rdiff --git a/x b/x",
  "\u2028GIT binary patch\u2028",
  '"""',
  "<i>",
];
const line = fc.array(fc.constantFrom(...pieces, "é", "1.", "@@", "*"), { maxLength: 4 }).map((all) => all.join(""));
const lines = fc.array(line, { maxLength: 20 });
const file = (content) => ({ content: Buffer.from(content), mode: "file" });

it("numbers each line of a diff as its file does, and puts a finding on its line", async () => {
  const check = (before, after, path) => {
    fc.pre(before.join("\n") !== after.join("\n"));
    const [was, is] = [before, after].map((all) => file(all.map((text) => `${text}\n`).join("")));
    const patch = formatPatch([{ path, before: was, after: is }], { prefix: "lib/" }).toString();
    const reasons = [{ code: "special_cased", message: "", file: path, line: 2 }];
    const [shown] = diffOf(patch, { reasons, paths: [path] }, 100).files;
    expect(shown.path).toBe(`lib/${path}`);
    expect(shown.added - shown.removed).toBe(after.length - before.length);
    for (const one of shown.hunks.flat()) {
      if (one.before) expect(one.text).toBe(before[one.before - 1]);
      if (one.after) expect(one.text).toBe(after[one.after - 1]);
    }
    const place = shown.hunks.flat().find((one) => one.after === 2) ?? shown;
    expect(place.findings).toEqual(reasons);
  };
  await fc.assert(fc.property(lines, lines, fc.constantFrom("a.py", "with space.py", 'é"<b>.py'), check), seeded);
});

it("says what a diff's lines do not show, and what it leaves out", () => {
  const changes = [
    { path: "a.bin", after: file("\0\x01") },
    { path: "b.sh", before: file("x\n"), after: { ...file("x\n"), mode: "executable" } },
    { path: "c.py", before: file("1\n2\n3\n") },
  ];
  const { files, omission } = diffOf(formatPatch(changes).toString(), { reasons: [], paths: [] }, 1);
  const remarks = files.map(({ path, remark }) => `${path}: ${remark}`);
  expect(remarks).toEqual(["a.bin: new, binary", "b.sh: mode 100644 to 100755", "c.py: deleted"]);
  expect(omission).toBe("Not shown: 2 lines.");
});

it("highlights source without changing a character", async () => {
  const check = (all, path) => {
    const texts = highlight(path, all).map((tokens) => tokens.map(({ text }) => text).join(""));
    expect(texts.join("\n")).toBe(all.join("\n"));
  };
  await fc.assert(
    fc.property(lines, fc.constantFrom("a.py", "a.ts", "pom.xml", "Makefile", "a.constructor"), check),
    seeded,
  );
});

it("starts a new race when a demo goes on to its next run", () => {
  const events = [0, 1, 0].map((index) => ({ message: "", candidate: { index, state: "rejected" } }));
  const lanesIf = (isDemo) => [...events.reduce((race, event) => advance(race, event, isDemo), noRace).lanes.keys()];
  expect([lanesIf(true), lanesIf(false)]).toEqual([[0], [0, 1]]);
});
