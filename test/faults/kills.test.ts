import { describe, expect, it } from "vitest";
import { runTogether } from "../../bench/faults/crowd.ts";
import { killOnce, seededKill } from "../../bench/faults/kills.ts";
import { projectOf } from "../../bench/faults/project.ts";
import { Site } from "../../bench/faults/site.ts";
import { lacks } from "../support/parts.ts";

// `npm run bench -- faults` takes many more of the same.
describe.skipIf(lacks("sandbox"))("repair --apply", () => {
  it("leaves a whole tree and no passing evidence that is not whole, wherever it is killed", async () => {
    const kills = [
      { ...seededKill(1), aim: "apply", signal: "SIGKILL" },
      { ...seededKill(2), aim: "evidence", signal: "SIGKILL" },
    ];
    await Site.with(projectOf("script", 25), {}, async (site) => {
      for (const kill of kills) expect((await killOnce(site, kill, 0)).faults).toEqual([]);
    });
  });

  it("is done by one of two that run at once", async () => {
    const { faults } = await Site.with(projectOf("script", 1), {}, (site) => runTogether(site, [], false));
    expect(faults).toEqual([]);
  });
});
