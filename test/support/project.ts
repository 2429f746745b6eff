import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { formatPatch } from "../../src/patch/format.ts";
import { readState } from "../../src/target/disk.ts";

/** A temporary folder holding these files. It is removed when the test ends. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pw-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export function git(folder, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  return execFileSync("git", ["-C", folder, ...identity, ...args], { encoding: "utf8", stdio: "pipe" }).trim();
}

/** The same, as a git repository with everything committed. */
export function repositoryWith(files) {
  const folder = folderWith(files);
  git(folder, "init", "-q", "-b", "main");
  git(folder, "add", "-A");
  git(folder, "commit", "-qm", "base");
  return folder;
}

/** A diff that gives these files this content; `null` deletes one. */
export function patchFor(folder, files) {
  const changes = Object.entries(files).map(([path, content]) => ({
    path,
    before: readState(join(folder, path)),
    after: content === null ? undefined : { content: Buffer.from(content), mode: "file" },
  }));
  return formatPatch(changes);
}

export function codesOf(result) {
  return result.reasons.map(({ code }) => code);
}

/** One of the JSON files in a run's folder. */
export function readRunFile(result, name) {
  return JSON.parse(readFileSync(join(result.out, name), "utf8"));
}
