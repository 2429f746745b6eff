import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { pytestRunner } from "../../src/runners/pytest/index.ts";
import { Workshop } from "../../src/runners/workshop.ts";
import { defaultLimits, openSandbox } from "../../src/sandbox/open.ts";
import { lacks } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { bytesOf, targetAt } from "../target/helpers.ts";
import { callers, folderOf, ordinaryUser, useDriver } from "./callers.ts";
import { runIn, scratchForTest } from "./jobs.ts";

describe.skipIf(lacks("sandbox"))("extra mounts", () => {
  const run = useDriver();

  it.each([...callers, { ...ordinaryUser, name: "no sandbox", kind: "none" }])("show for $name", async (caller) => {
    const root = folderOf(caller, { "cache/covered": "" });
    const [fixed, kept, cache, outside] = ["fixed ", "kept ", "cache ", ""].map((a) => folderOf(caller, { a }));
    symlinkSync(outside, join(root, "node_modules"));
    const before = [root, fixed, cache, outside].map(bytesOf);
    const mounts = [
      { source: fixed, path: join(root, "node_modules"), mode: "read-only" },
      { source: kept, path: join(root, "new/a,b: c"), mode: "writable" },
      { source: cache, path: join(root, "cache"), mode: "throwaway" },
      { source: cache, path: "/tmp/home/.cache", mode: "throwaway" },
    ];
    const script = `set -e; cat node_modules/a new/*/a cache/a; touch node_modules/b 2>/dev/null || :
      echo new > cache/a; rm cache/a; cat ~/.cache/a; ls cache; cd new/*; echo new > b; chmod u+s b`;
    const execution = await run(caller, root, script, { mounts, kind: caller.kind });
    expect(execution).toMatchObject({ exitCode: 0, log: "fixed kept cache cache " });
    expect([root, fixed, cache, outside].map(bytesOf)).toEqual(before);
    expect(readFileSync(join(kept, "b"), "utf8")).toBe("new\n");
    if (caller.kind !== "none") expect(statSync(join(kept, "b")).mode & 0o6000).toBe(0);
  });

  it("charge a throwaway layer to the disk limit, and keep a secret in it concealed", async () => {
    const source = folderWith({ key: "marker", a: "shown" });
    const execution = await runIn("bubblewrap", folderWith(), "cat /c/*; head -c 2000000 /dev/zero > /c/f 2>&-", {
      mounts: [{ source, path: "/c", mode: "throwaway" }],
      concealed: [join(source, "key")],
      limits: { diskBytes: 2 ** 20 },
    });
    expect(execution).toMatchObject({ ending: "disk_limit", log: "shown" });
  });

  it.skipIf(lacks("pytest"))("are read-only in a nursery's forks", async () => {
    const source = folderWith({ a: "mounted" });
    chmodSync(source, 0o755);
    const root = folderWith({
      "test_a.py": `import os
def test_a():
    open("made", "w").close()
    assert [open(place + "/a").read() for place in ["in/side", "/c"]] == ["mounted"] * 2
    assert not any(os.access(place, os.W_OK) for place in ["in/side", "/c", "/.project"])
`,
    });
    const mounts = [join(root, "in/side"), "/c"].map((path) => ({ source, path, mode: "throwaway" }));
    const real = await openSandbox("bubblewrap", scratchForTest());
    const sandbox = { ...real, openNursery: (job, width) => real.openNursery({ ...job, mounts }, width) };
    const [target, { signal }] = [targetAt(root), new AbortController()];
    const workshop = new Workshop({ target, sandbox, limits: defaultLimits, concealed: [], signal });
    onTestFinished(() => workshop.close());
    const request = { timeoutMs: 60_000, patienceMs: 60_000, watched: {}, harness: [], survives: () => true };
    const run = await pytestRunner
      .detect(target.workingTree, workshop)
      .run(target.workingTree, { ...request, warm: true });
    expect(run.results.find(({ kind }) => kind === "test")).toMatchObject({ outcome: "passed", message: "" });
    expect(run.executions).toMatchObject([{ isForked: true }]);
  });

  it("are not made through a symlink that an earlier job left", async () => {
    const [source, outside] = [folderWith(), folderWith()];
    symlinkSync(outside, join(source, "link"));
    const mounts = ["/c", "/c/link/in"].map((path) => ({ source, path, mode: "writable" }));
    await expect(runIn("bubblewrap", folderWith(), ":", { mounts })).rejects.toThrow("is a symlink");
    expect(readdirSync(outside)).toEqual([]);
  });
});
