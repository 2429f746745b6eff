import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Cache } from "../../src/environment/install/cache.ts";
import { folderWith } from "../support/project.ts";

const writing = (text) => async (folder) => {
  writeFileSync(join(folder, "file"), text.repeat(100_000));
  return text;
};

it("gives two makers of one entry the same folder, and keeps no other", async () => {
  const top = folderWith();
  const [a, b] = await Promise.all(["a", "b"].map((text) => new Cache(top).obtain("kind", 1, writing(text))));
  expect(b).toEqual(a);
  expect(readFileSync(join(a.folder, "file"), "utf8")[0]).toBe(a.facts);
  expect(readdirSync(top)).toHaveLength(2);
  expect(await new Cache(top).obtain("kind", 1, writing("c"))).toEqual({ ...a, reused: true });
});

it("keeps nothing of a maker that failed or was killed", async () => {
  const top = folderWith();
  mkdirSync(join(top, `${process.pid}-1.killed/env`), { recursive: true });
  await expect(new Cache(top).obtain("kind", 1, () => Promise.reject(new Error("no")))).rejects.toThrow("no");
  expect(readdirSync(top)).toEqual([]);
});

it("makes room by clearing entries away, but never one that is in use", async () => {
  const top = folderWith();
  const [done, busy, late] = [1, 2, 3].map(() => new Cache(top, 150_000));
  const old = await done.obtain("kind", 1, writing("a"));
  const used = await busy.obtain("kind", 2, writing("b"));
  expect(existsSync(old.folder)).toBe(true);
  done.release();
  const fresh = await late.obtain("kind", 3, writing("c"));
  expect([old, used, fresh].map(({ folder }) => existsSync(folder))).toEqual([false, true, true]);
  expect((await late.obtain("kind", 1, writing("d"))).facts).toBe("d");
});
