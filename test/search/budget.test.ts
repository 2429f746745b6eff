import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { settleBudget } from "../../src/search/budget.ts";
import { proposal, proposalsOf, repairCalc, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, readRunFile } from "../support/project.ts";

const selection = {
  schema: "architecture-selection/v1",
  winner: "width-3",
  run_profile: { samples: 3, workers: 2, budget_units: 6 },
  selection_split: "development_plus_validation",
  test_opened_once: true,
  release_decision: "eligible_for_local_capstone",
};
const saved = (changes, start = "") =>
  join(folderWith({ "a.json": start + JSON.stringify({ ...selection, ...changes }) }), "a.json");

describe("the budget", () => {
  it("is one sample for each of the policy's rounds by default", () => {
    expect(settleBudget({}, 3)).toMatchObject({ attempts: 3, samples: 1, workers: 1, units: 3, architectureId: null });
  });

  it("gives each proposer of a race its samples and a worker", () => {
    expect(settleBudget({}, 3, 4)).toMatchObject({ samples: 1, workers: 4, units: 12 });
  });

  it("takes what is left out from an architecture selection, saved with a byte order mark or not", () => {
    for (const start of ["", "\ufeff"])
      expect(settleBudget({ architectureSelection: saved({}, start), samples: 2 }, 3)).toMatchObject({
        samples: 2,
        workers: 2,
        units: 6,
      });
  });

  it.each([{ samples: 4 }, { workers: 3 }, { budgetUnits: 7 }])("refuses %j as above the profile", (request) => {
    expect(() => settleBudget({ architectureSelection: saved({}), ...request }, 3)).toThrow(/is above the/);
  });

  it.each([
    { schema: "architecture-selection/v2" },
    { schema: undefined },
    { winner: "" },
    { run_profile: { samples: 0, workers: 1, budget_units: 1 } },
    { selection_split: "test" },
    { test_opened_once: "true" },
    { release_decision: "hold" },
  ])("refuses a selection with %o, and names the key", (change) => {
    expect(() => settleBudget({ architectureSelection: saved(change) }, 3)).toThrow(
      new RegExp(`selection in .*: .*${Object.keys(change)[0]}`),
    );
  });

  it.skipIf(lacks("sandbox"))("is in the receipt", async () => {
    const result = await repairCalc({ architectureSelection: saved({}), proposals: proposalsOf(proposal(wrong)) });
    expect(readRunFile(result, "receipt.json")).toMatchObject({
      architecture_id: "width-3",
      sample_count: 3,
      budget_units: 6,
      fixture_mode: true,
    });
  });
});
