import { execFileSync } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/support/digest.ts";
import { ifPresent } from "../../src/support/errors.ts";
import { type Site, saidBy, writeTexts } from "./site.ts";

function git(folder: string, ...args: string[]): void {
  const settings = ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always", "gc.auto=0"];
  execFileSync("git", ["-C", folder, ...settings.flatMap((setting) => ["-c", setting]), ...args], {
    env: { PATH: process.env.PATH },
    stdio: "pipe",
  });
}

export function commitAll(folder: string): void {
  git(folder, "init", "-q");
  git(folder, "add", "-A");
  git(folder, "commit", "-qm", "Change", "--allow-empty");
}

export function pointerTo(content: string): string {
  return `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256(content)}\nsize ${content.length}\n`;
}

/** Moves the folder aside, for another to be made in its place. */
function aside(folder: string, name: string): string {
  const moved = join(folder, "..", name);
  renameSync(folder, moved);
  return moved;
}

/** Each turns the project's folder into a repository of that shape. They can be combined, in this order. */
export const shapes = {
  "LFS pointers"(folder: string): void {
    writeTexts(folder, { ".gitattributes": "*.bin filter=lfs -text\n", "data.bin": pointerTo("data") });
    commitAll(folder);
  },
  /** It holds files that the fix edits. */
  "a submodule"(folder: string): void {
    const library = join(folder, "../library");
    renameSync(join(folder, "parts/edited"), library);
    for (const one of [library, folder]) commitAll(one);
    git(folder, "submodule", "add", "-q", library, "parts/edited");
    commitAll(folder);
  },
  "a shallow clone"(folder: string): void {
    for (const _ of ["first", "second"]) commitAll(folder);
    const origin = aside(folder, "origin");
    git(origin, "clone", "-q", "--depth=1", "--recurse-submodules", `file://${origin}`, folder);
  },
  "a linked worktree"(folder: string): void {
    commitAll(folder);
    git(aside(folder, "main"), "worktree", "add", "-q", "--detach", folder);
    git(folder, "submodule", "update", "-q", "--init");
  },
  "no commit"(folder: string): void {
    git(folder, "init", "-q");
  },
};

export type Shape = keyof typeof shapes;

/** `verify --patch`, `repair --apply`, and `verify` of what that left. Gives the promises that were broken. */
export async function judgeShape(
  site: Site,
  names: readonly Shape[],
  flags: readonly string[] = [],
): Promise<string[]> {
  const [folder, { old, fixed }] = [site.path("repository"), site.project];
  for (const name of names) shapes[name](folder);
  const run = (name: string, args: readonly string[]): ReturnType<Site["run"]> =>
    site.run(...args, ...flags, "--out", join(site.path("out"), name));
  const [given, repaired, since] = [
    await run("given", ["verify", "--patch", site.patch]),
    await run("repaired", site.repair),
    await run("since", ["verify"]),
  ];
  const textAt = (path: string): string | undefined => ifPresent(() => readFileSync(join(folder, path), "utf8"));
  const promises = {
    [`the patch is verified (${saidBy(given)})`]: given.code === 0,
    [`the fix is applied (${saidBy(repaired)})`]: repaired.result?.applied === true,
    "the tree is fixed": Object.keys({ ...old, ...fixed }).every((path) => textAt(path) === fixed[path]),
    "the evidence is signed": site.isSigned(site.seen("out", "repaired")),
    "pointers are named":
      !names.includes("LFS pointers") || /only pointers: data\.bin.*git lfs pull/.test(saidBy(given)),
    [`the working tree is judged as that patch, or the user is told to give one (${saidBy(since)})`]: names.includes(
      "no commit",
    )
      ? since.code === 2 && /no commit yet.*--patch/.test(saidBy(since))
      : since.code === 0 && since.result?.diff === given.result?.diff,
  };
  return await site.broken(promises);
}
