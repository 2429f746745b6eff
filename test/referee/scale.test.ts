import { expect, it } from "vitest";
import { compareRuns } from "../../src/referee/judge/compare.ts";
import { inventoryOf } from "../../src/referee/judge/inventory.ts";
import { times } from "../../src/support/collections.ts";

const result = (id, kind, outcome) => ({
  id,
  file: id.split("::")[0],
  kind,
  unit: id,
  family: id,
  outcome,
  message: "",
});

// Pairing each file with each test would take minutes.
it("compares 50,000 tests that 10,000 unloadable files were hiding", { timeout: 20_000 }, () => {
  const files = (outcome) => times(10_000, (at) => result(`tests/test_${at}.py`, "group", outcome));
  const tests = times(50_000, (at) => result(`tests/test_${at % 10_000}.py::test_${at}`, "test", "passed"));
  const { fixed } = compareRuns(
    inventoryOf({ results: files("failed") }),
    inventoryOf({ results: [...files("passed"), ...tests] }),
    { mustPass: [], knownFailures: [], withheld: [], flaky: new Set() },
  );
  expect(fixed.length).toBe(50_000);
});
