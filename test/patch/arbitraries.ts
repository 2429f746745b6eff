import * as fc from "fast-check";
import { executable, file, link } from "./fixtures.ts";

const PATHS = [
  "a.py",
  "a/x",
  "b/x",
  "src/deep/er.txt",
  "with space.txt",
  "d ir/voilà",
  'say "hi".md',
  "日本.txt",
  "-x",
];
// Repeats, and lines that look like parts of a patch.
const LINES = ["a", "a", "b", "", " ", "-- x", "++ y", "- ", "@@ -1 +1 @@", "\\ x", "diff --git a/x b/x", "caf\xe9"];

const text = fc
  .record({
    rows: fc.array(fc.oneof(fc.constantFrom(...LINES), fc.nat(40).map(String)), { maxLength: 40, size: "max" }),
    ending: fc.constantFrom("\n", "\n", "\r\n"),
    bom: fc.constantFrom("", "", "", "\xef\xbb\xbf"),
    terminated: fc.boolean(),
  })
  .map(({ rows, ending, bom, terminated }) => bom + rows.join(ending) + (terminated ? ending : ""))
  .map((bytes) => Buffer.from(bytes, "latin1"));
const binary = fc.uint8Array({ maxLength: 400, size: "max" }).map((bytes) => Buffer.from([0, ...bytes]));

const state = fc.oneof(
  { weight: 6, arbitrary: text.map(file) },
  text.map(executable),
  binary.map(file),
  fc.constantFrom(file(""), link("elsewhere"), link("other/place")),
);

const splice = fc.tuple(fc.nat(200), fc.nat(6), fc.constantFrom("", "z", "new\n", "a\n", "\r\n"));

function edited({ content, mode }, splices) {
  let bytes = content.toString("latin1");
  for (const [at, drop, insert] of splices) bytes = bytes.slice(0, at) + insert + bytes.slice(at + drop);
  return { content: mode === "symlink" ? content : Buffer.from(bytes, "latin1"), mode };
}

export const statePair = fc.oneof(
  fc.tuple(state, fc.array(splice, { maxLength: 4 })).map(([old, splices]) => [old, edited(old, splices)]),
  fc.tuple(fc.option(state, { freq: 3 }), fc.option(state, { freq: 3 })),
);

/** A tree before and after some changes. */
export const treePair = fc
  .dictionary(fc.constantFrom(...PATHS), statePair, { minKeys: 1 })
  .map((pairs) =>
    [0, 1].map((side) =>
      Object.fromEntries(Object.entries(pairs).flatMap(([path, pair]) => (pair[side] ? [[path, pair[side]]] : []))),
    ),
  );
