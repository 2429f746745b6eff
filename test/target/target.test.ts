import { chmodSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { check } from "../../src/operations/check.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, git, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";
import { bytesOf, outputOf, pathsOf, targetAt } from "./helpers.ts";

afterEach(() => vi.unstubAllEnvs());

const files = { ".gitignore": "build/\n", "a.py": "a", "build/made": "", "pkg/b.py": "b" };
const own = [".gitignore", "a.py", "pkg/b.py"];

describe("the target", () => {
  it("is a repository with its uncommitted work, less what is ignored, installed or cached", () => {
    const repo = repositoryWith({ ...files, gone: "" });
    writeFiles(repo, { new: "", "node_modules/x/i.js": "", "env/pyvenv.cfg": "", "pkg/__pycache__/b.pyc": "" });
    rmSync(join(repo, "gone"));
    const target = targetAt(repo);
    expect(target.commit).toBe(git(repo, "rev-parse", "HEAD"));
    expect(pathsOf(target.workingTree)).toEqual([".gitignore", "a.py", "new", "pkg/b.py"]);
    const generated = ["node_modules/x/new.js", "env/lib/x.py", "pkg/__pycache__/b.pyc"];
    expect([...generated, "new", "other"].filter((path) => target.isGenerated(path))).toEqual(generated);
  });

  it("takes in committed files that look installed", () => {
    const committed = { "test/node_modules/x/i.js": "", "tests/pyvenv.cfg": "", "tests/test_a.py": "" };
    const target = targetAt(repositoryWith(committed));
    expect(pathsOf(target.workingTree)).toEqual(Object.keys(committed));
    expect(target.isGenerated("test/node_modules/x/new.js")).toBe(false);
  });

  it("may be a subfolder", () => {
    const repo = repositoryWith(files);
    const target = targetAt(join(repo, "pkg"));
    expect(target.repository).toMatchObject({ top: repo, prefix: "pkg/", isGit: true });
    expect(pathsOf(target.workingTree)).toEqual(["b.py"]);
  });

  it("may be a plain folder, whose .gitignore counts and whose digest is the same", () => {
    const target = targetAt(folderWith(files));
    expect([target.repository.isGit, target.commit, pathsOf(target.workingTree)]).toEqual([false, undefined, own]);
    expect(target.digest).toBe(targetAt(repositoryWith(files)).digest);
  });

  it("may have no commit yet", () => {
    const repo = folderWith(files);
    git(repo, "init", "-q");
    const target = targetAt(repo);
    expect([target.repository.isGit, target.commit, pathsOf(target.workingTree)]).toEqual([true, undefined, own]);
  });

  it("may be a linked worktree, named by a symlink", () => {
    const [repo, place] = [repositoryWith(files), folderWith()];
    git(repo, "worktree", "add", "-q", join(place, "tree"));
    symlinkSync("tree", join(place, "link"));
    const target = targetAt(join(place, "link"));
    expect([target.folder, pathsOf(target.workingTree)]).toEqual([join(place, "tree"), own]);
    expect(target.isHidden(".git")).toBe(true);
  });

  it("stands alone in an ignored corner, or in a repository of dotfiles", () => {
    const repo = repositoryWith(files);
    expect(targetAt(join(repo, "build")).repository).toMatchObject({ top: join(repo, "build"), isGit: false });
    vi.stubEnv("HOME", repo);
    expect(targetAt(join(repo, "pkg")).repository).toMatchObject({ top: join(repo, "pkg"), isGit: false });
  });

  it("is not widened by core.worktree", () => {
    const parent = folderWith({ "project/a": "", private: "" });
    const repo = join(parent, "project");
    git(repo, "init", "-q");
    git(repo, "config", "core.worktree", parent);
    expect(targetAt(repo).repository.top).toBe(repo);
  });

  it("is not misled by the variables of a git hook", () => {
    const [repo, other] = [repositoryWith(files), repositoryWith({ other: "" })];
    const head = git(repo, "rev-parse", "HEAD");
    vi.stubEnv("GIT_DIR", join(other, ".git"));
    expect(targetAt(repo).commit).toBe(head);
  });

  it("is never a file, a missing path or the home folder", () => {
    const home = folderWith({ file: "" });
    vi.stubEnv("HOME", home);
    expect(() => targetAt(join(home, "file"))).toThrow("is not a folder");
    expect(() => targetAt(join(home, "missing"))).toThrow("is not a folder");
    expect(() => targetAt(home)).toThrow("holds your home");
  });
});

describe("a second look", () => {
  it.each([
    ["an edit of the same size", (repo) => writeFiles(repo, { "a.py": "b" }), ["a.py"]],
    ["a mode", (repo) => chmodSync(join(repo, "a.py"), 0o755), ["a.py"]],
    ["a rename", (repo) => renameSync(join(repo, "a.py"), join(repo, "c.py")), ["a.py", "c.py"]],
    ["a touch", (repo) => utimesSync(join(repo, "a.py"), 1, 1), []],
    ["an ignored file", (repo) => writeFiles(repo, { "build/made": "again" }), []],
  ])("after %s", (_, change, changed) => {
    const repo = repositoryWith(files);
    const target = targetAt(repo);
    change(repo);
    const after = target.recheck();
    expect(after.changed.sort()).toEqual(changed);
    expect(after.digest === target.digest).toBe(changed.length === 0);
  });

  it("counts a repository that is gone as changed", () => {
    const repo = repositoryWith(files);
    const target = targetAt(repo);
    rmSync(join(repo, ".git"), { recursive: true });
    expect(target.recheck().changed).toEqual([repo]);
  });
});

describe.skipIf(lacks("sandbox"))("a run", () => {
  const script = "#!/bin/sh\necho x > a.py; rm -r pkg; touch new";

  it("leaves the tree and .git byte for byte the same", async () => {
    const repo = repositoryWith({ ...files, "check.sh": script });
    writeFiles(repo, { "pkg/b.py": "edited" });
    // A plain `git status` would now rewrite the index.
    utimesSync(join(repo, "a.py"), 1, 1);
    const before = bytesOf(repo);
    const result = await check({ repo, publicTest: "check.sh", base: "HEAD" });
    expect(result.passed).toBe(true);
    expect(readRunFile(result, "receipt.json")).toMatchObject({ target_unchanged: true, cleanup_verified: true });
    expect(bytesOf(repo)).toEqual(before);
  });

  it("is TARGET_CHANGED if the tree is edited meanwhile", async () => {
    const repo = repositoryWith({ ...files, "check.sh": script });
    const onEvent = ({ type }) => type === "reproduced" && writeFiles(repo, { "a.py": "edited" });
    const result = await check({ repo, publicTest: "check.sh" }, { onEvent });
    expect([result.verdict, codesOf(result)[0]]).toEqual(["inconclusive", "target_changed"]);
    expect(readRunFile(result, "receipt.json")).toMatchObject({ selection: "TARGET_CHANGED", target_unchanged: false });
  });

  it("sees ignored build products, but no stale bytecode and no folder that a patch empties", async () => {
    const repo = repositoryWith({ ".gitignore": "*.so", "old/a.py": "", "lib/keep": "", "lib/x.so": "", "p/b.py": "" });
    writeFiles(repo, { "p/__pycache__/b.pyc": "", "old/__pycache__/a.pyc": "" });
    const target = targetAt(repo);
    const patched = target.workingTree.with([
      { path: "old/a.py", after: undefined },
      { path: "lib/keep", after: undefined },
      { path: "p/b.py", after: { content: Buffer.from("new"), mode: "file" } },
    ]);
    expect(await outputOf("find * | sort", target, patched)).toBe("lib\nlib/x.so\np\np/b.py\n");
  });
});
