import * as fc from "fast-check";
import { expect, it } from "vitest";
import { applyPatch } from "../../src/patch/apply.ts";
import { formatPatch } from "../../src/patch/format.ts";
import { seeded } from "../support/fuzz.ts";
import { treePair } from "./arbitraries.ts";
import { baseOf, changesBetween, numbered } from "./fixtures.ts";
import { scratchRepository } from "./scratch-repository.ts";

it("gives a patch that applies back to the same changes", async () => {
  const property = fc.property(treePair, fc.constantFrom("", "packages/é x/"), ([before, after], prefix) => {
    const changes = changesBetween(before, after);
    expect(applyPatch(formatPatch(changes, { prefix }), baseOf(before), { prefix })).toEqual(changes);
  });
  await fc.assert(property, seeded(400));
});

it("prints an ordinary edit as git does, under the prefix", () => {
  const [before, after] = [numbered(30), numbered(30).replace(/line (2|9|25)\n/g, "changed\n")];
  const byGit = scratchRepository().diff({ "p/f": before }, { "p/f": after }, ["--full-index"]).toString();
  const patch = formatPatch(changesBetween({ f: before }, { f: after }), { prefix: "p/" });
  expect(patch.toString()).toBe(byGit.replace(/ @@ .*/g, " @@"));
});
