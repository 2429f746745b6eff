import { chmodSync, existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { pointerTo } from "../../bench/faults/shapes.ts";
import { runOptions } from "../../src/operations/options.ts";
import { pin } from "../../src/operations/pin.ts";
import { sha256 } from "../../src/support/digest.ts";
import { changesSince, requireCleanAt, resolveCommit, uncommittedPaths } from "../../src/target/history.ts";
import { folderWith, git, repositoryWith, writeFiles } from "../support/project.ts";
import { pathsOf, summaryOf, targetAt } from "./helpers.ts";

const since = (repo, commit = "HEAD") => summaryOf(changesSince(targetAt(repo), commit));

function commit(repo, files = {}) {
  writeFiles(repo, files);
  git(repo, "add", "-A");
  git(repo, "commit", "-qm", "next");
}

function repositoryWithSubmodule() {
  const repo = repositoryWith({ a: "" });
  const library = repositoryWith({ ".gitignore": "*.o", "lib.py": "old", "tests/server.key": "" });
  git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "sub");
  commit(repo);
  return repo;
}

describe("the changes since a commit", () => {
  it("take in committed, staged, unstaged and untracked work", () => {
    const repo = repositoryWith({ committed: "1", staged: "1", "é d": "1", gone: "1", restored: "1", same: "1" });
    commit(repo, { committed: "2", restored: "2" });
    writeFiles(repo, { staged: "2" });
    git(repo, "add", "staged");
    writeFiles(repo, { "é d": "2", "new/file": "2", restored: "1", "node_modules/x": "" });
    rmSync(join(repo, "gone"));
    expect(since(repo, "HEAD~")).toEqual([
      ["committed", "1", "2"],
      ["gone", "1", undefined],
      ["new/file", undefined, "2"],
      ["staged", "1", "2"],
      ["é d", "1", "2"],
    ]);
  });

  it("keep to a subfolder", () => {
    const repo = repositoryWith({ outer: "1", "é/a": "1", "é/b": "1" });
    commit(repo, { outer: "2", "é/a": "2" });
    writeFiles(repo, { outer: "3", "é/b": "2" });
    expect(since(join(repo, "é"), "HEAD~")).toEqual([
      ["a", "1", "2"],
      ["b", "1", "2"],
    ]);
  });

  it.each(["--assume-unchanged", "--skip-worktree"])("show an edit that %s hides from git", (flag) => {
    const repo = repositoryWith({ a: "1", b: "1" });
    git(repo, "update-index", flag, "a", "b");
    writeFiles(repo, { a: "2" });
    expect(since(repo)).toEqual([["a", "1", "2"]]);
  });

  it("show an edited test whose folder is dressed up as a virtualenv", () => {
    const repo = repositoryWith({ "tests/test_a.py": "1" });
    writeFiles(repo, { "tests/test_a.py": "2", "tests/pyvenv.cfg": "" });
    expect(since(repo)).toContainEqual(["tests/test_a.py", "1", "2"]);
  });

  it("reach into a submodule, edited or moved on", () => {
    const repo = repositoryWithSubmodule();
    writeFiles(repo, { "sub/made.o": "" });
    expect(since(repo)).toEqual([]);
    expect(pathsOf(targetAt(repo).workingTree)).toEqual(expect.arrayContaining(["sub/lib.py", "sub/tests/server.key"]));
    writeFiles(repo, { "sub/lib.py": "new" });
    expect(since(repo)).toEqual([["sub/lib.py", "old", "new"]]);
    commit(join(repo, "sub"));
    commit(repo);
    expect(since(repo, "HEAD~")).toEqual([["sub/lib.py", "old", "new"]]);
  });

  it("take in an untracked repository inside the project", () => {
    const repo = repositoryWith({ a: "" });
    writeFiles(repo, { "nested/conftest.py": "new" });
    git(join(repo, "nested"), "init", "-q");
    expect(since(repo)).toEqual([["nested/conftest.py", undefined, "new"]]);
  });

  it("never bring back a deleted secret", () => {
    const repo = repositoryWith({ a: "", ".env": "marker", ".aws/config": "marker" });
    git(repo, "rm", "-rq", ".env", ".aws");
    expect(since(repo)).toEqual([]);
  });

  it.each([
    ["core.autocrlf", (repo) => git(repo, "config", "core.autocrlf", "true")],
    ["eol=crlf", (repo) => writeFiles(repo, { ".git/info/attributes": "* text eol=crlf" })],
  ])("keep the line ends of a checkout with %s", (_, convert) => {
    const repo = repositoryWith({ a: "1\n2\n", b: "1\n" });
    convert(repo);
    for (const name of ["a", "b"]) rmSync(join(repo, name));
    git(repo, "checkout", ".");
    git(repo, "update-index", "--assume-unchanged", "b");
    writeFiles(repo, { a: "1\r\n3\r\n" });
    expect(since(repo)).toEqual([["a", "1\r\n2\r\n", "1\r\n3\r\n"]]);
  });

  it("show a change of line ends that git would commit", () => {
    const repo = repositoryWith({ a: "1\n" });
    git(repo, "config", "core.autocrlf", "false");
    writeFiles(repo, { a: "1\r\n" });
    expect(since(repo)).toEqual([["a", "1\n", "1\r\n"]]);
  });

  it.each([
    ["true", "file"],
    ["false", "executable"],
  ])("with core.fileMode=%s start from the mode %s", (setting, mode) => {
    const repo = repositoryWith({ a: "1" });
    git(repo, "config", "core.fileMode", setting);
    writeFiles(repo, { a: "2" });
    chmodSync(join(repo, "a"), 0o755);
    expect(changesSince(targetAt(repo), "HEAD")).toMatchObject([{ before: { mode }, after: { mode: "executable" } }]);
  });

  it("have the content of a Git LFS file, and never its pointer in the place of that", () => {
    const names = ["same", "edited", "unfetched"];
    const repo = repositoryWith(Object.fromEntries(names.map((name) => [name, pointerTo(name)])));
    const id = sha256("edited");
    writeFiles(repo, {
      same: "same",
      edited: "new",
      [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: "edited",
    });
    expect(since(repo)).toEqual([["edited", "edited", "new"]]);
    writeFiles(repo, { unfetched: "new" });
    expect(() => since(repo)).toThrow(/unfetched.*git lfs fetch/);
  });

  it("run no program that a repository or its submodule names", () => {
    const repo = repositoryWithSubmodule();
    const tools = folderWith({ program: '#!/bin/sh\ntouch "$0.ran"\ncat' });
    const program = join(tools, "program");
    chmodSync(program, 0o755);
    const settings = ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean"];
    for (const folder of [repo, join(repo, "sub")]) {
      writeFiles(folder, { ".gitattributes": "* filter=x diff=x" });
      for (const key of [...settings, "filter.x.smudge", "filter.x.process"]) git(folder, "config", key, program);
      git(folder, "config", "filter.x.required", "true");
    }
    utimesSync(join(repo, "a"), 1, 1);
    writeFiles(repo, { "sub/lib.py": "n\r\n" });
    expect(since(repo)).toContainEqual(["sub/lib.py", "old", "n\r\n"]);
    expect(existsSync(`${program}.ran`)).toBe(false);
  });
});

describe("the base", () => {
  const baseText = (repo, options, treeIsPatch) =>
    pin(targetAt(repo), runOptions.parse(options), { treeIsPatch }).base.text("a");

  it("is the tree, --base itself, or where the tree's history leaves --base", () => {
    const repo = repositoryWith({ a: "fork" });
    commit(repo, { a: "main" });
    git(repo, "checkout", "-qb", "topic", "HEAD~");
    commit(repo, { a: "topic" });
    writeFiles(repo, { a: "tree" });
    expect(baseText(repo, {}, false)).toBe("tree");
    expect(baseText(repo, { base: "main" }, false)).toBe("main");
    expect(baseText(repo, {}, true)).toBe("topic");
    expect(baseText(repo, { base: "main" }, true)).toBe("fork");
  });

  it("must be a commit", () => {
    const target = targetAt(repositoryWith({ a: "" }));
    for (const name of ["nope", "--all", "HEAD:a"])
      expect(() => resolveCommit(target, name)).toThrow("names no commit");
    expect(() => resolveCommit(targetAt(folderWith()), "HEAD")).toThrow("is not a git repository");
    const unborn = folderWith({ a: "" });
    git(unborn, "init", "-q");
    expect(() => baseText(unborn, {}, true)).toThrow(/no commit yet.*--patch/);
    expect(baseText(unborn, {}, false)).toBe("");
  });
});

describe("--target-commit", () => {
  it("takes HEAD's id, whole or short, and nothing else", () => {
    const repo = repositoryWith({ a: "1" });
    commit(repo, { a: "2" });
    const target = targetAt(repo);
    for (const id of [target.commit, target.commit.slice(0, 7)]) expect(() => requireCleanAt(target, id)).not.toThrow();
    for (const id of [git(repo, "rev-parse", "HEAD~"), "HEAD", target.commit.slice(0, 2)]) {
      expect(() => requireCleanAt(target, id)).toThrow(`HEAD is ${target.commit}`);
    }
  });

  it.each(["a", "untracked", "sub/lib.py", ".env"])("refuses uncommitted work in %s", (path) => {
    const repo = repositoryWithSubmodule();
    commit(repo, { ".env": "" });
    writeFiles(repo, { [path]: "edited" });
    const target = targetAt(repo);
    expect(uncommittedPaths(target)).toEqual([path]);
    expect(() => requireCleanAt(target, target.commit)).toThrow(`uncommitted work: ${path}`);
  });
});
