import { execFileSync, spawn, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll } from "vitest";
import { packageRoot } from "../../src/support/places.ts";
import { lacks, parts } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { fileOf, jobFor, sandboxOf } from "./jobs.ts";

export const isRoot = process.getuid() === 0;

/** `daemon` on every common distribution. `nobody` would hide mistakes, since unmapped ids read as it too. */
const unprivileged = { uid: 1, gid: 1 };

export const ordinaryUser = { name: "an ordinary user", ids: isRoot ? unprivileged : {} };
const users = isRoot ? [{ name: "root", ids: {} }, ordinaryUser] : [ordinaryUser];

/** Each user with each bubblewrap that this machine can try, and a container. All must keep the same promises. */
export const callers = [
  ...users.flatMap((user) => [
    user,
    ...(parts.oldBubblewrap ? [{ ...user, name: `${user.name} with bubblewrap 0.8`, old: true }] : []),
  ]),
  ...(lacks("container") ? [] : [{ name: "a container", ids: {}, kind: "container" }]),
];

/** Sets up a copy of the build that any user can read, and returns a function that runs a script in a sandbox. */
export function useDriver() {
  let kit: string;
  let node = process.execPath;
  beforeAll(() => {
    kit = realpathSync(mkdtempSync(join(tmpdir(), "pw-kit-")));
    const needed = ["dist/sandbox", "dist/support", "node_modules/shell-quote", "node_modules/fastest-levenshtein"];
    for (const path of [...needed, "package.json"]) {
      cpSync(realpathSync(join(packageRoot, path)), join(kit, path), { recursive: true });
    }
    cpSync(join(import.meta.dirname, "driver.mjs"), join(kit, "driver.mjs"));
    if (parts.oldBubblewrap) cpSync(realpathSync(parts.oldBubblewrap), join(kit, "old/bwrap"));
    if (spawnSync(node, ["--version"], ordinaryUser.ids).status !== 0) {
      cpSync(node, join(kit, "node"));
      node = join(kit, "node");
    }
    execFileSync("chmod", ["-R", "a+rX", kit]);
  });
  afterAll(() => rmSync(kit, { recursive: true, force: true }));

  return async (
    caller,
    root,
    script,
    { env, descriptors = [], kind = caller.kind ?? "bubblewrap", layer = {}, ...options } = {},
  ) => {
    const job = jobFor(root, script, options);
    const inside = { env: { ...job.env, NODE: node }, readable: [node, ...job.readable] };
    if (kind === "container" && !env) {
      const sandbox = await sandboxOf(kind);
      const states = Object.entries(layer).map(([path, text]) => [path, text === null ? undefined : fileOf(text)]);
      return { ...(await sandbox.run({ ...job, ...inside, layer: new Map(states) })), ...sandbox.isolation };
    }
    const child = spawn(node, [join(kit, "driver.mjs")], {
      ...caller.ids,
      cwd: kit,
      env: {
        PATH: `${caller.old ? `${kit}/old:` : ""}${process.env.PATH}`,
        PATCHWARDEN_CONTAINER: process.env.PATCHWARDEN_CONTAINER,
        DOCKER_HOST: process.env.DOCKER_HOST,
        ...env,
      },
      stdio: ["pipe", "pipe", "inherit", ...descriptors],
    });
    child.stdin.end(JSON.stringify({ ...job, kind, layer, ...inside }));
    return JSON.parse(await text(child.stdout));
  };
}

export function folderOf(caller, files) {
  const folder = folderWith(files);
  if (caller.ids.uid) execFileSync("chown", ["-R", `${caller.ids.uid}:${caller.ids.gid}`, folder]);
  return folder;
}
