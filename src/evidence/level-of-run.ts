import type { KeptRun } from "../referee/ruling.ts";
import type { Claims, DemoReport, MetricReport } from "./claims/reports.ts";
import type { Level } from "./level.ts";
import type { RunRecord } from "./record.ts";

/** The highest level that the run has shown. `null` where the project could not even be read. */
export function levelOf(record: RunRecord): Level | null {
  const { target, referee, candidates } = record;
  if (!target) return record.snippet?.level ?? null;
  const runs = [
    referee?.baseline.run,
    referee?.sealedBaseline?.run,
    ...candidates.flatMap(({ ruling }) => Object.values(ruling.runs)),
  ];
  if (!runs.some(ranNamedTest)) return wereResolved(record) ? "P2" : "P1";
  const { demo, metric } = standingClaims(record);
  if (demo && !demo.report.shown) return "P3";
  return metric?.report.shown ? "P5" : demo ? "P4" : "P3";
}

export function claimsOf(record: RunRecord): { demo: DemoReport | null; metric: MetricReport | null } {
  const { demo, metric } = standingClaims(record);
  return { demo: demo?.report ?? null, metric: metric?.report ?? null };
}

/** If the project changed during the run, nobody can say which files were run. */
export function standingClaims({ claims, selection }: RunRecord): Claims {
  return (selection !== "TARGET_CHANGED" && claims) || {};
}

function wereResolved({ installations = [] }: RunRecord): boolean {
  return installations.length > 0 && installations.every(({ unmet = [] }) => unmet.length === 0);
}

/** A file that fails to load is a result, but no test of it has run. */
function ranNamedTest(run: KeptRun | undefined): boolean {
  return run?.results.some(({ kind, outcome }) => kind === "test" && ["passed", "failed"].includes(outcome)) ?? false;
}
