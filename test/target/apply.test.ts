import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { check } from "../../src/operations/check.ts";
import { stateFolder } from "../../src/support/places.ts";
import { applyToFolder, undoInterruptedApply } from "../../src/target/apply.ts";
import { isRoot } from "../sandbox/callers.ts";
import { fileOf } from "../sandbox/jobs.ts";
import { folderWith, writeFiles } from "../support/project.ts";
import { bytesOf } from "./helpers.ts";

function change(path, before, after) {
  const stateOf = (given) => (typeof given === "string" ? fileOf(given) : given);
  return { path, before: stateOf(before), after: stateOf(after) };
}

const original = { edit: "1", "old/only": "1", "was-file": "1", "was-folder/a": "1" };
const changes = [
  change("edit", "1", "2"),
  change("new/deep/file", undefined, "2"),
  change("old/only", "1", undefined),
  change("was-file", "1", undefined),
  change("was-file/a", undefined, "2"),
  change("was-folder", undefined, "2"),
  change("was-folder/a", "1", undefined),
];

const expected = { edit: "2", "new/deep/file": "2", "was-file/a": "2", "was-folder": "2" };
const driver = join(import.meta.dirname, "killed-apply.mjs");

function applyAndDie(folder, fatalRename, what = changes) {
  const args = [driver, folder, fatalRename];
  expect(spawnSync(process.execPath, args, { input: JSON.stringify(what) }).signal).toBe("SIGKILL");
}

const journals = () => readdirSync(join(stateFolder(), "applying"));

describe("--apply", () => {
  it("writes every change", () => {
    const folder = folderWith(original);
    expect(applyToFolder(folder, changes)).toEqual([]);
    expect(bytesOf(folder)).toEqual(bytesOf(folderWith(expected)));
    expect(journals()).toEqual([]);
  });

  it.each(["edit", "new/deep/file"])("writes nothing if %s has changed meanwhile", (path) => {
    const folder = folderWith({ ...original, [path]: "mine" });
    const before = bytesOf(folder);
    expect(applyToFolder(folder, changes)).toEqual([path]);
    expect(bytesOf(folder)).toEqual(before);
  });

  it("writes nothing through a symlink that has appeared meanwhile", () => {
    const [folder, outside] = [folderWith(original), folderWith()];
    symlinkSync(outside, join(folder, "new"));
    expect(applyToFolder(folder, changes)).toEqual(["new/deep/file"]);
    expect(readdirSync(outside)).toEqual([]);
  });

  it("puts everything back if a write fails", () => {
    const folder = folderWith({ ...original, "was-folder/ignored": "mine" });
    chmodSync(join(folder, "old/only"), 0o600);
    const before = bytesOf(folder);
    expect(() => applyToFolder(folder, changes)).toThrow("was-folder");
    expect(bytesOf(folder)).toEqual(before);
    expect(journals()).toEqual([]);
  });

  it("keeps a private file private", () => {
    const folder = folderWith({ "in/edit": "1", tool: "1" });
    for (const name of ["in/edit", "tool"]) chmodSync(join(folder, name), 0o600);
    applyToFolder(folder, [change("in/edit", "1", "2"), change("tool", "1", fileOf("1", "executable"))]);
    expect(["in/edit", "tool"].map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  it.skipIf(!isRoot)("as root, leaves the files with the project's owner", () => {
    const folder = folderWith(original);
    execFileSync("chown", ["-R", "1:1", folder]);
    applyToFolder(folder, changes);
    expect(execFileSync("find", [folder, "!", "-uid", "1"], { encoding: "utf8" })).toBe("");
  });
});

describe("an apply that was killed", () => {
  it.each([1, 2, 3, 4, 5])("before rename %i is undone", (fatalRename) => {
    const folder = folderWith(original);
    mkdirSync(join(folder, "new"));
    chmodSync(join(folder, "old"), 0o700);
    const before = bytesOf(folder);
    applyAndDie(folder, fatalRename);
    undoInterruptedApply(folder);
    expect(bytesOf(folder)).toEqual(before);
    expect(journals()).toEqual([]);
  });

  it("is undone by the next run, but for what the user has edited since", async () => {
    const folder = folderWith(original);
    applyAndDie(folder, 4);
    expect(readFileSync(join(folder, "edit"), "utf8")).toBe("2");
    writeFiles(folder, { edit: "mine" });
    await check({ repo: folder, sandbox: "none" });
    expect(bytesOf(folder)).toEqual(bytesOf(folderWith({ ...original, edit: "mine" })));
  });

  it("stands where all of it is there by now", () => {
    const folder = folderWith({ edit: "1" });
    applyAndDie(folder, 2, [changes[0]]);
    writeFiles(folder, { edit: "2" });
    expect([undoInterruptedApply(folder), bytesOf(folder)]).toEqual([false, bytesOf(folderWith({ edit: "2" }))]);
  });

  it("is undone by a run elsewhere in its repository", () => {
    const top = folderWith({ ".git/HEAD": "", "project/edit": "1" });
    const before = bytesOf(top);
    applyAndDie(join(top, "project"), 3, changes.slice(0, 2));
    expect([undoInterruptedApply(top), bytesOf(top)]).toEqual([true, before]);
  });

  it("holds up a second apply until it is dead, and that one then starts afresh", async () => {
    const [folder, patiently] = [folderWith(original), { timeout: 60_000 }];
    const start = (...args) => {
      const child = spawn(process.execPath, [driver, folder, ...args]);
      child.stdin.end(JSON.stringify(changes));
      onTestFinished(() => void child.kill("SIGKILL"));
      return child;
    };
    const first = start(3, "SIGSTOP");
    await expect.poll(() => readFileSync(`/proc/${first.pid}/status`, "utf8"), patiently).toMatch(/State:\sT/);
    const second = start(0);
    const waiting = new RegExp(`-> FLOCK.*:${statSync(folder).ino} `);
    await expect.poll(() => readFileSync("/proc/locks", "utf8"), patiently).toMatch(waiting);
    first.kill("SIGKILL");
    await once(second, "close");
    expect([bytesOf(folder), journals()]).toEqual([bytesOf(folderWith(expected)), []]);
  });

  it("while a symlink gave way to a copy of its folder, is undone and spares that folder", () => {
    const folder = folderWith({ "real/a": "same" });
    symlinkSync("real", join(folder, "link"));
    const before = bytesOf(folder);
    applyAndDie(folder, 2, [change("link", fileOf("real", "symlink"), undefined), change("link/a", undefined, "same")]);
    undoInterruptedApply(folder);
    expect(bytesOf(folder)).toEqual(before);
  });
});
