import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Toolchain } from "../../environment/environment.ts";
import { ifPresent } from "../../support/errors.ts";
import { lastLines } from "../../support/text.ts";
import type { Snapshot } from "../../target/snapshot.ts";
import type { Build } from "../builds/builds.ts";
import { buildPlace, groupAt, plainRequest } from "../builds/compiled.ts";
import type { RunRequest, SuiteRun, TestResult } from "../runner.ts";
import { type ShimProcess, ShimRun } from "../shim-process.ts";
import type { Workshop } from "../workshop.ts";

export const cachePlace = "/patchwarden-go";

/** Runs the test binary of each of these packages. */
export async function runPackages(
  folders: readonly string[],
  build: Build,
  toolchains: readonly Toolchain[],
  files: Snapshot,
  request: RunRequest,
  workshop: Workshop,
): Promise<SuiteRun> {
  const processes = folders.flatMap((folder): ShimProcess[] => {
    const place = join("tests", folder, "@");
    const [binary] = ifPresent(() => readdirSync(join(build.mounts[1]?.source ?? "", place))) ?? [];
    if (!binary) return [];
    const own = (ids: readonly string[] | undefined): string[] | undefined =>
      ids?.filter((id) => dirname(id.split("::")[0] ?? "") === folder);
    return [
      {
        name: groupAt(folder),
        command: [join(buildPlace, place, binary), "-test.paniconexit0", "-test.timeout=10m0s"],
        cwd: folder,
        env: { PATCHWARDEN_SHIM: "1", GOCACHE: `${cachePlace}/cache` },
        toolchains,
        mounts: build.mounts,
        encode: ({ selection, ...rest }) =>
          plainRequest({ ...rest, selection: selection && { ...selection, until: own(selection.until) } }, { folder }),
      },
    ];
  });
  const survives = (id: string): boolean => folders.includes(id) || request.survives(id);
  const run = await new ShimRun(workshop, files, { ...request, ...patienceInParallel(request), survives }).of(
    processes,
  );
  const testsIn = Map.groupBy(
    run.results.filter(({ kind }) => kind === "test"),
    ({ file }) => dirname(file),
  );
  const results = run.results.map((result) =>
    result.kind === "group" ? withTestMain(result, testsIn.get(result.file) ?? [], run) : result,
  );
  const stuck = results.find(
    ({ id, kind, interruption = "crash" }) => kind === "group" && interruption !== "crash" && !request.survives(id),
  );
  return { ...run, results, cutShortBy: run.cutShortBy ?? stuck };
}

/** The test that began last may only be waiting for a slower one, so the longest patience of those in flight counts. */
function patienceInParallel({ patienceFor, stopsAt }: RunRequest): Partial<RunRequest> {
  if (!patienceFor) return {};
  const inFlight = new Map<string, number>();
  return {
    patienceFor: (id) => Math.max(...inFlight.set(id, patienceFor(id)).values()),
    stopsAt(result) {
      inFlight.delete(result.id);
      return stopsAt?.(result) ?? false;
    },
  };
}

/** `TestMain` has the last word: it may leave before any test, or fail after them all. */
function withTestMain(group: TestResult, tests: readonly TestResult[], { executions }: SuiteRun): TestResult {
  const last = executions.findLast(
    ({ command }) => dirname(command[0] ?? "") === join(buildPlace, "tests", group.file, "@"),
  );
  if (group.interruption === "crash" && last?.exitCode === 0 && tests.length === 0)
    return { ...groupAt(group.file), outcome: "skipped", message: lastLines(last.log), durationMs: 0 };
  const failsAlone = group.outcome === "passed" && last?.exitCode && !tests.some(({ outcome }) => outcome === "failed");
  return failsAlone
    ? { ...group, outcome: "failed", message: `it ended with exit code ${last.exitCode}: ${lastLines(last.log)}` }
    : group;
}
