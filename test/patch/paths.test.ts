import { posix } from "node:path";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { checkPaths } from "../../src/patch/paths.ts";
import { seeded } from "../support/fuzz.ts";
import { baseOf, changesBetween, file, link, outcome } from "./fixtures.ts";

const check = (before, after, ignored = {}) =>
  outcome(() => checkPaths(changesBetween(before, after), baseOf(before, ignored)));

it.each([
  ...["", "/x", "C:/x", "c:x", "a\\b", "../x", "a/../b", "./a", "a//b", "a/", "a\0", "a\nb", "a\x7f", "\ud800"],
  ...[".git", "a/.git/config", ".GIT/x", "git~1/x", "GIT~1", ".git./x", ".git /x", ".git::$INDEX_ALLOCATION/x"],
  ...[".g\u200cit/x", "\ufeff.git/x", "é".repeat(128), `${"a/".repeat(600)}b`],
])("refuses the name %j", (path) => {
  expect(check({}, { [path]: "x" })).toMatch(/^unsafe_path/);
});

it.each([".gitignore", ".github/ci.yml", "a..b", "..a", "git~2", "a b/é", "ab:c"])("allows the name %j", (path) => {
  expect(check({}, { [path]: "x" })).toBe("accepted");
});

it.each([
  ["through a symlink", { l: link("d") }, { l: link("d"), "l/x": "" }, "through the symlink"],
  ["through a new symlink", {}, { l: link("d"), "l/x": "" }, "under the symlink"],
  ["under a file", { f: "" }, { f: "", "f/x": "" }, "under the file"],
  ["under a new file", {}, { f: "", "f/x/y": "" }, "under the file"],
  ["over a folder", { "d/x": "", "d/y": "" }, { d: "", "d/y": "" }, "still holds files"],
  ["an absolute link", {}, { l: link("/tmp") }, "is absolute"],
  ["a link out", {}, { "d/l": link("../..") }, "leaves the project"],
  ["a changed link out", { l: link("x") }, { l: link("../x") }, "leaves the project"],
  ["a link out by a new link", {}, { "d/up": link(".."), l: link("d/up/..") }, "leaves the project"],
  ["a link out by a link's alias", {}, { "d/up": link(".."), l: link("d/UP/..") }, "leaves the project"],
  ["a link out by an old link", { o: link("/usr") }, { o: link("/usr"), l: link("o/bin") }, "is absolute"],
  ["a link into .git", {}, { "d/l": link("../.Git/hooks") }, "into .git"],
  ["a loop", {}, { a: link("b"), b: link("a") }, "loop"],
  ["an alias by case", { "a.py": "" }, { "a.py": "", "A.py": "" }, 'clashes with "a.py"'],
  ["an alias of a folder", { "src/a": "" }, { "src/a": "", "SRC/b": "" }, 'clashes with "src"'],
  ["an alias by Unicode form", {}, { "\u00e9": "", "e\u0301": "" }, "clashes"],
])("refuses %s", (_, before, after, cause) => {
  const result = check(before, after);
  expect(result).toMatch(/^unsafe_path/);
  expect(result).toContain(cause);
});

it("sees ignored symlinks and files", () => {
  expect(check({}, { "venv/x": "" }, { venv: link("/opt") })).toContain("through the symlink");
  expect(check({}, { "log/x": "" }, { log: "" })).toContain("under the file");
});

it.each([
  ["a case rename", { "a.py": "x" }, { "A.py": "x" }],
  ["a case rename of a whole folder", { "src/a": "", "src/b": "" }, { "Src/a": "", "Src/b": "" }],
  ["a file in a folder that had an alias already", { "d/a": "", "D/b": "" }, { "d/a": "", "D/b": "", "d/c": "" }],
  ["a folder in place of a file", { a: "" }, { "a/b": "" }],
  ["a file in place of a folder", { "a/b": "" }, { a: "" }],
  ["a link within the project", {}, { "d/l": link("../e/./f") }],
  ["deleting a link that leads out", { l: link("/usr") }, {}],
])("allows %s", (_, before, after) => {
  expect(check(before, after)).toBe("accepted");
});

it("refuses a path that appears twice", () => {
  const change = { path: "a", before: undefined, after: file("") };
  expect(outcome(() => checkPaths([change, change], baseOf({})))).toMatch(/^duplicate_path/);
});

const pathOf = (...parts) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((chosen) => chosen.join("/"));

it("allows exactly the normal relative paths outside .git", async () => {
  const property = fc.property(pathOf("a", "b", "..", ".", "", ".git", ".GiT"), (path) => {
    const normal = posix.resolve("/root", path) === `/root/${path}`;
    expect(check({}, { [path]: "" }) === "accepted").toBe(normal && !/\.git/i.test(path));
  });
  await fc.assert(property, seeded(500));
});

it("allows exactly the lone links that never step out of the project", async () => {
  const property = fc.property(pathOf("a", "b"), pathOf("a", "..", "..", "."), (folder, target) => {
    const inside = !posix.join(folder, target).startsWith("..");
    expect(check({}, { [`${folder}/l`]: link(target) }) === "accepted").toBe(inside);
  });
  await fc.assert(property, seeded(300));
});
