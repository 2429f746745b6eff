import { existsSync, mkdirSync, readdirSync, renameSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Shelf } from "../src/support/shelf.ts";
import { folderWith } from "./support/project.ts";

const put = (shelf, key, facts, options) => shelf.put(shelf.draft(), key, { facts, bytes: 60 }, options);
const areThere = (...slots) => slots.map(({ path }) => existsSync(path));

it("keeps what was replaced until its last user has left", () => {
  const shelf = new Shelf(folderWith(), {});
  const [old, fresh] = [put(shelf, "key", "old"), put(shelf, "key", "new", { replaces: true })];
  expect([shelf.take("key").facts, ...areThere(old)]).toEqual(["new", true]);
  for (const slot of [old, fresh]) slot.release();
  expect(areThere(old, fresh)).toEqual([false, true]);
});

it.each([{ bytes: 100 }, { entries: 1 }, { idleMs: 60_000 }])("lets the longest unused go past %j", (bounds) => {
  const top = folderWith();
  const [old, recent] = ["old", "recent"].map((key) => put(new Shelf(top, {}), key, null));
  for (const slot of [old, recent]) slot.release();
  utimesSync(join(old.path, "leases"), 1, 1);
  new Shelf(top, bounds).draft().release();
  expect([...areThere(old, recent), readdirSync(top).length]).toEqual([false, true, 2]);
});

it("is not held by the draft or the lease of a process that was killed", () => {
  const [top, dead] = [folderWith(), `${process.pid}-1-x`];
  const shelf = new Shelf(top, { entries: 0 });
  const leases = join(put(shelf, "key", null).path, "leases");
  renameSync(join(leases, readdirSync(leases)[0]), join(leases, dead));
  mkdirSync(join(top, dead));
  shelf.draft().release();
  expect(readdirSync(top)).toEqual([]);
});
