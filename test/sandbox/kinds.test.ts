import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check } from "../../src/operations/check.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, readRunFile } from "../support/project.ts";
import { bytesOf } from "../target/helpers.ts";
import { folderOf, ordinaryUser, useDriver } from "./callers.ts";
import { fileOf, processesWith, runIn, uniqueSeconds } from "./jobs.ts";

describe.each(["bubblewrap", "container", "none"])("a job with --sandbox %s", (kind) => {
  const isMissing = kind !== "none" && lacks(kind === "container" ? kind : "sandbox");

  describe.skipIf(isMissing)("sees its layer", () => {
    const listing = async (root, layer) => {
      const { log } = await runIn(kind, root, "find . -mindepth 1 | sort", { layer: new Map(layer) });
      return log.trim().replaceAll("./", "").split("\n");
    };

    const names = ["a b", "a,b", "a:b", "a'b\"c!", "$& (x)", "a\\b", "é\n日本", "-x"];
    // A container takes another way where there is a colon.
    it.each([names.toReversed().join(""), ...(kind === "container" ? [names.join("").replace(":", "")] : [])])(
      "in a folder named %j",
      async (name) => {
        const parent = folderWith({ [`${name}/a`]: "old" });
        const before = bytesOf(parent);
        const layer = new Map([["a", fileOf("new")]]);
        const execution = await runIn(kind, join(parent, name), "cat a; echo x > written", { layer });
        expect(execution).toMatchObject({ exitCode: 0, log: "new" });
        expect(bytesOf(parent)).toEqual(before);
      },
    );

    it("with modes and symlinks", async () => {
      const layer = new Map([
        ["tool", fileOf("#!/bin/sh\necho ran", "executable")],
        ["link", fileOf("tool", "symlink")],
      ]);
      expect((await runIn(kind, folderWith({ tool: "old" }), "./link", { layer })).log).toBe("ran\n");
    });

    it("where a file and a folder trade places", async () => {
      const layer = [
        ["file", undefined],
        ["file/new", fileOf("")],
        ["folder/old", undefined],
        ["folder", fileOf("")],
      ];
      expect(await listing(folderWith({ file: "", "folder/old": "" }), layer)).toEqual(["file", "file/new", "folder"]);
    });

    it("with nothing of a withheld folder, though a file is added there", async () => {
      const root = folderWith({ "sealed/one": "", "sealed/deep/two": "" });
      const layer = [
        ["sealed", undefined],
        ["sealed/deep/new", fileOf("")],
      ];
      expect(await listing(root, layer)).toEqual(["sealed", "sealed/deep", "sealed/deep/new"]);
    });

    it("with no trace of a removed file that was never on disk", async () => {
      const layer = [
        ["new/gone", undefined],
        ["new/kept", fileOf("")],
        ["other/gone", undefined],
      ];
      expect(await listing(folderWith(), layer)).toEqual(["new", "new/kept"]);
    });

    it("and never writes it through a symlink", async () => {
      const [root, outside] = [folderWith(), folderWith()];
      symlinkSync(outside, join(root, "on-disk"));
      const layer = [
        ["on-disk/a", fileOf("")],
        ["in-layer", fileOf(outside, "symlink")],
        ["in-layer/a", fileOf("")],
      ];
      expect(await listing(root, layer)).toEqual(["in-layer", "on-disk", "on-disk/a"]);
      expect(readdirSync(outside)).toEqual([]);
    });
  });

  describe.skipIf(isMissing)("is steered", () => {
    it("with input, reports that only a newline ends, and a harvest", async () => {
      const [reports, harvested] = [[], []];
      const execution = await runIn(kind, folderWith(), "tee made >&3; exit 5", {
        input: "one\r\u2028é\ntwo\n",
        onReport: (line) => reports.push(line),
        harvest: ({ written }) => harvested.push(readFileSync(join(written, "made"), "utf8")),
      });
      expect(execution).toMatchObject({ ending: "exited", exitCode: 5, log: "" });
      expect(reports).toEqual(["one\r\u2028é", "two"]);
      expect(harvested).toEqual(["one\r\u2028é\ntwo\n"]);
    });

    it("to a harvest of a throwaway mount, with its times", async () => {
      const seen = [];
      await runIn(kind, folderWith(), "touch -d @1000.25 ~/c/made", {
        mounts: [{ source: folderWith({ old: "" }), path: "/tmp/home/c", mode: "throwaway" }],
        harvestMount: (path, { merged }) =>
          seen.push(path, readdirSync(merged), statSync(join(merged, "made")).mtimeMs),
      });
      expect(seen).toEqual(["/tmp/home/c", ["made", "old"], 1_000_250]);
    });

    it("to a stop, with its children", async () => {
      const [stop, seconds] = [new AbortController(), uniqueSeconds()];
      const options = { signal: stop.signal, onReport: () => stop.abort() };
      const execution = await runIn(kind, folderWith(), `sleep ${seconds} & echo >&3; wait`, options);
      expect(execution).toMatchObject({ ending: "stopped", leaked: false });
      expect(processesWith(seconds)).toEqual([]);
    });

    // `limits.test.ts` has the other two.
    it.runIf(kind === "none")("to a timeout", async () => {
      expect((await runIn(kind, folderWith(), "sleep 600", { limits: { timeoutMs: 100 } })).ending).toBe("timeout");
    });

    it("to exit code 127 where the program is missing", async () => {
      const execution = await runIn(kind, folderWith(), "", { command: ["no-such-program"] });
      expect(execution).toMatchObject({ ending: "exited", exitCode: 127 });
    });
  });
});

describe("--sandbox none", () => {
  const run = useDriver();

  it("says in the evidence that nothing was isolated", async () => {
    const repo = folderWith({ "check.sh": "#!/bin/sh\ntest ! -e .env && touch made", ".env": "A=1" });
    const result = await check({ repo, publicTest: "check.sh", sandbox: "none" });
    expect(result.passed).toBe(true);
    expect(JSON.stringify(readRunFile(result, "evidence.json"))).toContain('"network":"not isolated"');
    expect(readdirSync(repo).sort()).toEqual([".env", "check.sh"]);
  });

  it("passes over what it may not read, and clears away the read-only folders that a test leaves", async () => {
    const root = folderOf(ordinaryUser, { closed: "" });
    chmodSync(join(root, "closed"), 0);
    const temporary = folderOf(ordinaryUser);
    const script = "mkdir -p locked/in && chmod 0 locked";
    const options = { kind: "none", env: { TMPDIR: temporary } };
    expect(await run(ordinaryUser, root, script, options)).toMatchObject({
      exitCode: 0,
      cleaned: true,
    });
    expect(readdirSync(temporary)).toEqual([]);
  });
});
