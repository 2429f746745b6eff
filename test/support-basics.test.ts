import { chmodSync, symlinkSync, truncateSync } from "node:fs";
import { join, relative } from "node:path";
import * as fc from "fast-check";
import { afterEach, expect, it, vi } from "vitest";
import { jsonPieces, readInput, toJson } from "../src/support/json.ts";
import { findProgram, foldersAbove, isWithin, realPath } from "../src/support/places.ts";
import { didYouMean, listSome, oneLine, printable, shortenApart } from "../src/support/text.ts";
import { folderWith } from "./support/project.ts";

afterEach(() => vi.unstubAllEnvs());

it("tells a folder from its namesakes", () => {
  expect(["/a", "/a/b", "/ab", "/"].filter((path) => isWithin(path, "/a"))).toEqual(["/a", "/a/b"]);
  expect(isWithin("/a", "/")).toBe(true);
  expect(foldersAbove("a/b/c")).toEqual(["a/b", "a"]);
  expect(foldersAbove("/a/b")).toEqual(["/a", "/"]);
});

it("resolves symlinks as far as a path exists", () => {
  const folder = folderWith({ "real/a": "" });
  symlinkSync("real", join(folder, "link"));
  expect(realPath(join(folder, "link/not/yet"))).toBe(join(folder, "real/not/yet"));
});

it("takes no program from a relative PATH entry", () => {
  const folder = folderWith({ tool: "" });
  chmodSync(join(folder, "tool"), 0o755);
  vi.stubEnv("PATH", relative(process.cwd(), folder));
  expect(findProgram("tool")).toBeUndefined();
  expect(findProgram("tool", [folder])).toBe(join(folder, "tool"));
});

it("says which input is missing or too large", () => {
  const folder = folderWith({ huge: "" });
  truncateSync(join(folder, "huge"), 2 ** 30);
  expect(() => readInput(join(folder, "missing"), "the patch")).toThrow("Cannot read the patch");
  expect(() => readInput(folder, "the patch")).toThrow(`${folder} is a folder`);
  expect(() => readInput(join(folder, "huge"), "the patch")).toThrow("over the limit of 64 MiB");
});

it("lets no text drive a terminal", async () => {
  expect(printable("a\u001b[2J\r\n\u202eb\tc")).toBe("a\\u001b[2J\n\\u202eb\tc");
  const property = fc.property(fc.string({ unit: "binary-ascii" }), (text) => !/(?!\t)\p{Cc}/u.test(oneLine(text)));
  await fc.assert(property, { seed: 1 });
});

it("words lists and suggestions", () => {
  expect(listSome(["a", "b", "c", "d", "e"])).toBe("a, b, c and 2 more");
  expect(didYouMean("verfy", ["check", "verify"])).toBe(' Did you mean "verify"?');
  expect(didYouMean("unrelated", ["check", "verify"])).toBe("");
});

it("shortens two texts so that their difference still shows", () => {
  const [same, more] = ["s".repeat(100), "m".repeat(100)];
  expect(shortenApart([`${same}1${more}`, `${same}2`], 12)).toEqual(["…sss1mmmmmm…", "…sss2"]);
  expect(shortenApart(["[1, 2, 3, 4]", "[1, 2, 3, 5]"], 12)).toEqual(["[1, 2, 3, 4]", "[1, 2, 3, 5]"]);
});

it("writes JSON in pieces exactly as it does whole", async () => {
  const isSame = (value) => [...jsonPieces(value)].join("") === toJson(value);
  await fc.assert(fc.property(fc.dictionary(fc.string(), fc.option(fc.jsonValue(), { nil: undefined })), isSame), {
    seed: 4,
  });
});
