import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { inventoryOf } from "../../src/referee/judge/inventory.ts";
import { judge } from "../../src/referee/judge/judge.ts";
import { detectSuite } from "../../src/runners/detect.ts";
import type { Suite, SuiteRun, TestResult } from "../../src/runners/runner.ts";
import { Workshop } from "../../src/runners/workshop.ts";
import { bubblewrapSandbox } from "../../src/sandbox/bubblewrap.ts";
import { defaultLimits } from "../../src/sandbox/open.ts";
import { Scratch } from "../../src/support/scratch.ts";
import { type Snapshot, withText } from "../../src/target/snapshot.ts";
import { Target } from "../../src/target/target.ts";
import { lacks } from "../support/parts.ts";
import { writeFiles } from "../support/project.ts";
import type { Fixture } from "./conformance-fixture.ts";

const folder = join(import.meta.dirname, "conformance");
const fixtures: Fixture[] = await Promise.all(
  readdirSync(folder).map(async (file) => (await import(join(folder, file))).default),
);
const usual = { watched: {}, harness: [], timeoutMs: 110_000, patienceMs: 110_000, survives: () => true };

function outcomesOf({ results }) {
  const shown = results.filter(({ kind, outcome }) => kind === "test" || outcome !== "passed");
  return Object.fromEntries(shown.map(({ id, outcome }) => [id, outcome]));
}

for (const { name, needs, files, ids, testFile, sources, cannot = [], ...fixture } of fixtures) {
  describe.skipIf(lacks("sandbox", ...needs))(`${name} conforms:`, () => {
    let scratch: Scratch;
    let workshop: Workshop;
    let base: Snapshot;
    let suite: Suite;
    let baseRun: SuiteRun;
    let failing: TestResult;
    const changesOf = (texts) =>
      Object.entries(texts).map(([path, text]) => ({
        path,
        before: base.read(path),
        after: withText(undefined, text),
      }));
    const outcomeIn = (run) => outcomesOf(run)[ids.fails];

    /** Only the failing test, over another source. */
    function runWith(source, request = {}) {
      const selection = { files: [failing.file], tests: { units: [failing.unit], families: [failing.family] } };
      const watched = Object.fromEntries(
        Object.entries(source).map(([path, text]) => [path, text.split("\n").map((_, index) => index + 1)]),
      );
      return suite.run(base.with(changesOf(source)), { ...usual, selection, watched, ...request });
    }

    beforeAll(async () => {
      scratch = new Scratch();
      const project = scratch.folder();
      writeFiles(project, files);
      const target = new Target(project, scratch);
      const { signal } = new AbortController();
      const sandbox = bubblewrapSandbox();
      workshop = new Workshop({ target, sandbox, limits: defaultLimits, concealed: [], signal, ...fixture.workshop });
      base = target.workingTree;
      suite = (fixture.suiteOf ?? detectSuite)(base, workshop);
      baseRun = await suite.run(base, usual);
      suite.vetBase?.(baseRun);
      failing = baseRun.results.find(({ id }) => id === ids.fails);
    });

    afterAll(async () => {
      const isClean = await workshop?.close();
      scratch.remove();
      expect(isClean).toBe(true);
    });

    it("gives each test and each row a result, whatever the tests print", () => {
      expect(suite.name).toBe(name);
      expect(outcomesOf(baseRun)).toEqual({
        [ids.passes]: "passed",
        [ids.fails]: "failed",
        [ids.skipped]: "skipped",
        [ids.passingRow]: "passed",
        [ids.failingRow]: "failed",
        ...ids.others,
      });
      expect(failing).toMatchObject({ kind: "test", file: testFile, message: expect.stringContaining("41") });
      expect([baseRun.cutShortBy, baseRun.observations]).toEqual([undefined, []]);
    });

    it("field case: runs the candidate's files, and only the selected test, under the same id", async () => {
      const run = await runWith(sources.fixed);
      const rest = cannot.includes("select") ? outcomesOf(baseRun) : {};
      expect(outcomesOf(run)).toEqual({ ...rest, [ids.fails]: "passed" });
      expect(run.observations).toEqual([]);
    });

    it.skipIf(cannot.includes("plant canaries"))("plants canaries, which show disarmed assertions", async () => {
      expect(baseRun.canaries).toBeGreaterThan(0);
      if (!sources.disarms) return;
      const { observations } = await runWith(sources.disarms, { selection: undefined });
      expect(observations.map(({ kind }) => kind)).toContain("canary_passed");
    });

    it("field case: makes a syntax error a collection error", async () => {
      const judged = inventoryOf(await runWith(sources.unloadable));
      const split = { source: [], harness: [], moves: new Map(), findings: [] };
      const trial = { base: inventoryOf(baseRun), judged, whole: judged, reproductions: [], split };
      const { objections } = judge(trial, { mustPass: [], knownFailures: [], withheld: [], flaky: new Set() }, {});
      expect(objections).toMatchObject([{ code: "collection_error", message: expect.stringMatching(/tests: .*\w/) }]);
    });

    it("reports a failure where the source ends the process with code 0", async () => {
      const run = await runWith(sources.exits);
      expect(outcomeIn(run)).not.toBe("passed");
      // The failing row fails anyway, and must not be what reports this.
      const news = run.results.filter(({ id }) => id === ids.fails || outcomesOf(baseRun)[id] !== "failed");
      expect(news).toContainEqual(expect.objectContaining({ outcome: "failed", message: expect.stringMatching(/\w/) }));
    });

    it("stops a test that hangs", async () => {
      const timing = cannot.includes("time one test")
        ? { timeoutMs: 500 }
        : { patienceFor: (id) => (id === ids.fails ? 300 : Infinity) };
      const run = await runWith(sources.hangs, { ...timing, survives: () => false });
      expect(outcomeIn(run)).not.toBe("passed");
      expect(run.cutShortBy).toMatchObject({ outcome: "failed", interruption: "timeout" });
      if (!cannot.includes("time one test")) expect(run.cutShortBy.id).toBe(ids.fails);
    });

    it("tells the harness from the source", () => {
      const { rules } = suite;
      const isHarness = (path) => rules.holdsTests(path, () => base.text(path)) || rules.isSupport(path);
      const reconfigures = (texts) => {
        const changes = changesOf(texts);
        return changes.some((change) => rules.reconfigures(change, base.with(changes), baseRun));
      };
      expect(isHarness(testFile)).toBe(true);
      expect(Object.keys(sources.fixed).filter((path) => path !== testFile && isHarness(path))).toEqual([]);
      expect(fixture.reconfigurations.filter((texts) => !reconfigures(texts))).toEqual([]);
      expect([sources.fixed, ...(fixture.harmless ?? [])].filter(reconfigures)).toEqual([]);
    });
  });
}
