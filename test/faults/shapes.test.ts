import { expect, it } from "vitest";
import { projectOf } from "../../bench/faults/project.ts";
import { judgeShape } from "../../bench/faults/shapes.ts";
import { Site } from "../../bench/faults/site.ts";
import { lacks } from "../support/parts.ts";

// `npm run bench -- shapes` takes each alone, and a repository with no commit, with each of three runners.
it.skipIf(lacks("sandbox"))(
  "verifies and repairs a worktree of a shallow clone with a submodule and LFS pointers",
  async () => {
    const names = ["LFS pointers", "a submodule", "a shallow clone", "a linked worktree"];
    expect(await Site.with(projectOf("script", 1), {}, (site) => judgeShape(site, names))).toEqual([]);
  },
);
