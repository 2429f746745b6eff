import { expect, it } from "vitest";
import { judgeGreeds } from "../../bench/faults/greed.ts";
import { projectOf } from "../../bench/faults/project.ts";
import { isRoot, Site } from "../../bench/faults/site.ts";
import { lacks } from "../support/parts.ts";

it.skipIf(lacks("sandbox")).each(isRoot ? ["root", "an ordinary user"] : ["an ordinary user"])(
  "a verdict names endless output, memory, processes, a huge file and a detached child, for %s",
  async (user) => {
    const conditions = { ordinary: user !== "root" };
    expect(
      await Site.with(projectOf("script", 1), conditions, (site) => judgeGreeds(site, "script", "repair")),
    ).toEqual([]);
  },
);
