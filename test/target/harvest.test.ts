import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { harvestChanges } from "../../src/target/harvest.ts";
import { fileOf } from "../sandbox/jobs.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, repositoryWith, writeFiles } from "../support/project.ts";
import { summaryOf, targetAt, workshopFor } from "./helpers.ts";

describe.each(["bubblewrap", "none"])("with --sandbox %s", (kind) => {
  async function harvestAfter(script, folder, { layer = [], mostBytes = 1000 } = {}) {
    const target = targetAt(folder);
    const base = target.workingTree.with(layer);
    const harvests = [];
    const workshop = await workshopFor(target, { kind });
    const execution = await workshop.run(base, {
      command: ["/bin/sh", "-ec", script],
      toolchains: [],
      timeoutMs: 60_000,
      harvest: (workspace) => harvests.push(harvestChanges(workspace, target, base, mostBytes)),
    });
    expect(execution).toMatchObject({ exitCode: 0, log: "" });
    return harvests[0];
  }

  describe.skipIf(kind === "bubblewrap" && lacks("sandbox"))("a harvest", () => {
    it("holds edits, additions, deletions and modes, and no litter", async () => {
      const repo = repositoryWith({ ".gitignore": "build/", edit: "1", "old/a": "1", tool: "1", same: "1" });
      writeFiles(repo, { ".env": "secret" });
      const script = `printf 2 > edit; printf 2 > new; rm -r old; chmod +x tool; touch same; mkfifo pipe
        mkdir build __pycache__ node_modules .git; touch build/x __pycache__/x node_modules/x .git/x .env
        touch "$(printf 'not-utf8-\\377')"`;
      const { changes } = await harvestAfter(script, repo);
      expect(summaryOf(changes)).toEqual([
        ["edit", "1", "2"],
        ["new", undefined, "2"],
        ["old/a", "1", undefined],
        ["tool", "1", "1"],
      ]);
      expect(changes[3].after.mode).toBe("executable");
    });

    it("is measured from the base, within a subfolder", async () => {
      const repo = repositoryWith({ outer: "1", "app/a": "disk", "app/b": "disk" });
      const layer = ["a", "b"].map((path) => ({ path, after: fileOf("base") }));
      const { changes } = await harvestAfter("printf new | tee a > ../outer", join(repo, "app"), { layer });
      expect(summaryOf(changes)).toEqual([["a", "base", "new"]]);
    });

    it("never reads the host through a folder that became a symlink", async () => {
      const outside = folderWith({ a: "marker" });
      const { changes } = await harvestAfter(`rm -r lib; ln -s ${outside} lib`, folderWith({ "lib/a": "1" }));
      expect(summaryOf(changes)).toEqual([
        ["lib", undefined, outside],
        ["lib/a", "1", undefined],
      ]);
    });

    it("still leaves out ignored files where a symlink became a folder", async () => {
      const folder = folderWith({ ".gitignore": "*.log", "real/a": "" });
      symlinkSync("real", join(folder, "link"));
      const { changes } = await harvestAfter("rm link; mkdir link; touch link/b run.log", folder);
      expect(changes.map(({ path }) => path)).toEqual(["link", "link/b"]);
    });

    it("stops at a file that is too large, without reading it", async () => {
      expect(await harvestAfter("truncate -s 10G huge", folderWith({ a: "" }))).toEqual({ oversized: "huge" });
    });
  });
});
