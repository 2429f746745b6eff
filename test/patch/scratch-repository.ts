import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { executable, file, link, statesOf } from "./fixtures.ts";

const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];

/** A real git repository that lasts for one test. */
export function scratchRepository() {
  const root = fs.mkdtempSync(join(tmpdir(), "patchwarden-patch-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const git = (args, input = undefined) =>
    execFileSync("git", [...IDENTITY, ...args], { cwd: root, env, input, stdio: "pipe" });
  git(["init", "-q"]);

  function write(tree) {
    for (const name of fs.readdirSync(root)) if (name !== ".git") fs.rmSync(join(root, name), { recursive: true });
    for (const [path, { content, mode }] of statesOf(tree)) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      if (mode === "symlink") fs.symlinkSync(content, join(root, path));
      else fs.writeFileSync(join(root, path), content, { mode: mode === "executable" ? 0o755 : 0o644 });
    }
  }

  function read(folder = "") {
    const tree = {};
    for (const name of fs.readdirSync(join(root, folder)).filter((entry) => entry !== ".git")) {
      const full = join(root, folder, name);
      const stats = fs.lstatSync(full);
      if (stats.isDirectory()) Object.assign(tree, read(`${folder}${name}/`));
      else if (stats.isSymbolicLink()) tree[folder + name] = link(fs.readlinkSync(full));
      else tree[folder + name] = (stats.mode & 0o100 ? executable : file)(fs.readFileSync(full));
    }
    return tree;
  }

  function commit(tree, message = "Change") {
    write(tree);
    // A fresh index, so that git cannot miss a same-size edit made within one clock tick.
    fs.rmSync(join(root, ".git/index"), { force: true });
    git(["add", "-A"]);
    git(["commit", "-q", "--allow-empty", "-m", message]);
  }

  function diff(before, after, flags = []) {
    commit(before);
    commit(after);
    return git(["diff", "--binary", ...flags, "HEAD~", "HEAD"]);
  }

  function apply(patch, tree) {
    write(tree);
    git(["apply", "--allow-empty", "-"], patch);
    return read();
  }

  return { git, commit, diff, apply };
}
