import { expect, it } from "vitest";
import { changesFromFiles } from "../../src/patch/whole-files.ts";
import { baseOf, changesBetween, executable, link, outcome } from "./fixtures.ts";

const propose = (contents, base) =>
  changesFromFiles(
    Object.entries(contents).map(([path, content]) => ({ path, content })),
    base,
  );

it("adds, changes and deletes, in path order and without no-ops", () => {
  const before = { old: "x", same: "s", run: executable("1\n") };
  const changes = propose({ same: "s", run: "2\n", old: null, absent: null, "./new": "é" }, baseOf(before));
  expect(changes).toEqual(changesBetween(before, { same: "s", run: executable("2\n"), new: "é" }));
});

it.each([
  ["a\r\n", "b\nc\r\n", "b\r\nc\r\n"],
  ["\ufeffa\n", "b\n", "\ufeffb\n"],
  ["\ufeffa\n", "\ufeffb\n", "\ufeffb\n"],
  ["a\r\nb\n", "c\n", "c\n"],
])("rewrites %j with %j as %j", (before, content, after) => {
  expect(propose({ f: content }, baseOf({ f: before }))).toEqual(changesBetween({ f: before }, { f: after }));
});

it.each([
  [{ "../x": "" }, "unsafe_path"],
  [{ "l/x": null }, "unsafe_path"],
  [{ l: "/tmp" }, "unsafe_path"],
  [{ F: "" }, "unsafe_path"],
  [{ f: "a", "./f": "b" }, "duplicate_path"],
])("refuses %j", (contents, code) => {
  const base = baseOf({ f: "a", l: link("d") });
  expect(outcome(() => propose(contents, base))).toContain(`${code}: `);
  expect(base.reads.filter((path) => path.includes("/"))).toEqual([]);
});
