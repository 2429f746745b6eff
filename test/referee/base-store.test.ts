import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { check, verify } from "../../src/index.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, patchFor, readRunFile, repositoryWith, writeFiles } from "../support/project.ts";
import { adds, broken, fixed, nodeTests } from "./support.ts";

const slow = "await new Promise((done) => setTimeout(done, 2100));";
const project = {
  ".gitignore": "node_modules\nbuild\n",
  "node_modules/dep/index.js": "",
  "build/made.txt": "",
  "lib.js": broken,
  "test/add.test.js": nodeTests({ adds }),
  "test/slow.test.js": nodeTests({ slow: `if (lib.add(0, 1) === -1) ${slow}` }),
};
const wrong = broken.replace("-", "*");
const reusedBy = (result) => readRunFile(result, "evidence.json").base.reused_from !== undefined;

async function checkedRepository(meanwhile = {}) {
  const repo = repositoryWith(project);
  // A file made in the very moment before a run counts as changed during it.
  await new Promise((done) => setTimeout(done, 100));
  await check({ repo }, { onEvent: ({ type }) => type === "reproduced" && writeFiles(repo, meanwhile) });
  return repo;
}

describe.skipIf(lacks("sandbox"))("an earlier run of the base", () => {
  it("is reused for the same base, whether the patch is a file or the working tree", async () => {
    const repo = await checkedRepository();
    const rejected = await verify({ repo, patch: patchFor(repo, { "lib.js": wrong }) });
    expect([reusedBy(rejected), codesOf(rejected)]).toEqual([true, ["still_failing"]]);
    writeFiles(repo, { "lib.js": fixed });
    const verified = await verify({ repo });
    expect([reusedBy(verified), verified.verdict]).toEqual([true, "verified"]);
    expect(reusedBy(await verify({ repo, cold: true }))).toBe(false);
  });

  it("is not kept if an ignored file changed while it ran", async () => {
    const repo = await checkedRepository({ "build/made.txt": "anew" });
    expect(reusedBy(await verify({ repo, patch: patchFor(repo, { "lib.js": wrong }) }))).toBe(false);
  });

  it.for([
    ["a source file", { "other.js": "" }, {}],
    ["an ignored file", { "build/made.txt": "anew" }, {}],
    ["an installed package", { [join("node_modules", "dep", "index.js")]: "// newer" }, {}],
    ["a limit", {}, { timeout: 50 }],
  ])("is not reused after a change to %s", async ([, files, options]) => {
    const repo = await checkedRepository();
    writeFiles(repo, files);
    expect(reusedBy(await verify({ repo, patch: patchFor(repo, { "lib.js": wrong }), ...options }))).toBe(false);
  });
});
