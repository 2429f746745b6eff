import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { describeEngine } from "../../src/sandbox/container/engine.ts";
import { usualImageFor } from "../../src/sandbox/container/image.ts";
import { parseReading } from "../../src/sandbox/container/reading.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { lacks, parts } from "../support/parts.ts";
import { folderWith } from "../support/project.ts";
import { fileOf, jobFor, runIn, scratchForTest } from "./jobs.ts";

it.each([
  [["package.json", "pyproject.toml"], "python:3.15"],
  [["package.json", "tool.py"], "node:26"],
  [["go.mod", "package.json"], "golang:1"],
  [["calc.py"], "python:3.15"],
])("a project of %j gets the image %s", (names, image) => {
  expect(usualImageFor(names)).toBe(`docker.io/library/${image}`);
});

it("prefers gVisor where Docker has it", () => {
  const info = { OSType: "linux", DefaultRuntime: "runc", Runtimes: { runc: {}, runsc: {} } };
  expect(describeEngine("docker", info).runtimes).toEqual(["runsc", "runc"]);
});

it("reads a process the same, whatever it calls itself", async () => {
  const names = fc.oneof(fc.stringMatching(/^[!-~][ -~]*$/), fc.constantFrom("end", "crowded", "disk 1 9 1 9 1"));
  await fc.assert(
    fc.property(names, fc.nat(), (name, size) => {
      const fields = [`Name:\t${name}`, "State:\tR", "Uid:\t0\t0", `VmRSS:\t ${size + 4} kB`, "RssFile:\t 4 kB"];
      const lines = [
        ...fields.map((field) => `/proc/7/status:${field}`),
        "/proc/1/status:Uid:\t65533",
        "disk 4 9 7 5 4",
      ];
      const processes = [{ pid: "7", name, isRunning: true, memoryBytes: size * 1024 }];
      expect(parseReading(lines)).toEqual({ processes, diskBytes: 8, files: 1, isCrowded: false });
    }),
    { seed: 1 },
  );
});

describe.skipIf(lacks("container"))("a container", () => {
  it("has an image's programs and variables, and none of the host's system", async () => {
    const sandbox = await openSandbox("auto", scratchForTest(), { image: parts.container });
    const script = "echo $FROM_IMAGE; test -e /usr/bin/env || echo bare; stat -f -c %T /data; echo new > made";
    const harvested = [];
    const harvest = ({ merged }) => harvested.push(readFileSync(join(merged, "made"), "utf8"));
    expect((await sandbox.run(jobFor(folderWith(), script, { harvest }))).log).toBe("yes\nbare\ntmpfs\n");
    expect(harvested).toEqual(["new\n"]);
    expect(sandbox.isolation.container.image).toContain(sandbox.image.id);
  });

  it("says how to get an image that is not there", async () => {
    const opening = openSandbox("container", scratchForTest(), { image: "localhost/absent" });
    await expect(opening).rejects.toThrow(" pull localhost/absent");
  });

  it("is lent heavy packages read-only, unless the layer changes them, and harvests none", async () => {
    const heavy = "x".repeat(2 ** 20);
    const root = folderWith({
      "node_modules/lent/a": heavy,
      "node_modules/patched/a": heavy,
      "node_modules/light/a": "",
    });
    const script = "cd node_modules; mkdir .cache; for f in */a; do wc -c $f; touch $f 2>&- || echo fixed; done";
    const harvested = [];
    const { log } = await runIn("container", root, script, {
      layer: new Map([["node_modules/patched/a", fileOf("new")]]),
      harvest: ({ merged }) => harvested.push(readdirSync(join(merged, "node_modules/lent"))),
    });
    expect(log).toBe("1048576 lent/a\nfixed\n0 light/a\n3 patched/a\n");
    expect(harvested).toEqual([[]]);
  });

  it("keeps its keeper from the job, and a sparse file from the host's disk", async () => {
    const script = "exec 2>&-; kill -0 1 || echo unsignalled; echo end > /proc/1/fd/1 || echo shut; truncate -s 1G f";
    const options = { limits: { diskBytes: 2 ** 20 }, harvest: () => expect.unreachable() };
    const execution = await runIn("container", folderWith(), script, options);
    expect(execution).toMatchObject({ log: "unsignalled\nshut\n", ending: "disk_limit" });
  });
});
