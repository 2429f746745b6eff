import { describe, expect, it } from "vitest";
import { runReadOnly, runShortOf } from "../../bench/faults/disks.ts";
import { projectOf } from "../../bench/faults/project.ts";
import { Site } from "../../bench/faults/site.ts";
import { lacks } from "../support/parts.ts";

const project = projectOf("script", 1);

describe.skipIf(lacks("sandbox"))("repair --apply says what stopped it, and what became of the tree", () => {
  it.each([
    ["repository", "pages", 1, "is not applied"],
    ["state", "pages", 0, "The project is unchanged"],
    ["temporary", "pages", 0, "cannot go on"],
    ["out", "files", 4, "was applied, but"],
  ])("where the disk of %s is short of %s", async (place, unit, room, says) => {
    const outcome = await Site.with(project, { small: place }, (site) => runShortOf(site, place, unit, room));
    expect(outcome).toEqual({ isWhole: false, faults: [], said: expect.stringContaining(says) });
  });

  it("where the state folder is read-only", async () => {
    const outcome = await Site.with(project, { ordinary: true }, (site) => runReadOnly(site, "state"));
    expect(outcome).toEqual({ isWhole: false, faults: [], said: expect.stringContaining("[storage_failed]") });
  });
});
