import { spawnSync } from "node:child_process";
import { readdirSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { Scratch } from "../src/support/scratch.ts";
import { folderWith } from "./support/project.ts";

afterEach(() => vi.unstubAllEnvs());

const deadPid = () => spawnSync("true").pid;

it("is private, and says when it is gone", () => {
  const scratch = new Scratch();
  scratch.folder();
  expect(statSync(scratch.path).mode & 0o777).toBe(0o700);
  expect([scratch.remove(), scratch.remove()]).toEqual([true, true]);
});

it("sweeps the folders of dead runs, also of one whose process id is in use again, and no others", () => {
  const temporary = folderWith({
    [`patchwarden-scratch-${deadPid()}-1-dead/a`]: "",
    [`patchwarden-scratch-${process.pid}-1-reused/a`]: "",
    "unrelated/a": "",
  });
  vi.stubEnv("TMPDIR", temporary);
  const live = [new Scratch(), new Scratch()].map(({ path }) => basename(path));
  expect(readdirSync(temporary).sort()).toEqual([...live, "unrelated"].sort());
});

it("never sweeps through a symlink", () => {
  const [temporary, precious] = [folderWith(), folderWith({ a: "" })];
  symlinkSync(precious, join(temporary, `patchwarden-scratch-${deadPid()}-1-link`));
  vi.stubEnv("TMPDIR", temporary);
  const scratch = new Scratch();
  symlinkSync(precious, join(scratch.path, "link"));
  scratch.remove();
  expect(readdirSync(precious)).toEqual(["a"]);
});
