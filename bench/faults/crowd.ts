import type { Outcome } from "./disks.ts";
import { type Site, saidBy } from "./site.ts";

/** Whoever comes second is told that the tree has moved, or finds nothing left to repair. */
const secondComers = /^(target_changed|apply_failed|no_failure_reproduced)$/;

/** Runs two `repair --apply` and these other commands on one repository at once. The second has its own state folder if `isApart`. */
export async function runTogether(
  site: Site,
  others: readonly string[][],
  isApart: boolean,
): Promise<Omit<Outcome, "isWhole">> {
  site.reset();
  const env = isApart ? { XDG_STATE_HOME: site.path("out") } : {};
  const all = await Promise.all([
    site.start(site.repair).ended,
    site.start(site.repair, { env }).ended,
    ...others.map((args) => site.run(...args)),
  ]);
  const repairs = all.slice(0, 2).map(({ result }) => result);
  const losers = repairs.filter((result) => !result?.applied);
  const said = all.map(saidBy).join("\n");
  const promises = {
    "one of the two applies the fix": losers.length === 1,
    "the tree is wholly new": site.tree() === "fixed",
    "the other says why it did not": losers.every((result) => secondComers.test(result?.reasons[0]?.code ?? "")),
    "every command gives a result": all.every(({ result }) => result?.out) && !said.includes("internal_error"),
    "every result is signed": all.every(({ result }, at) => (isApart && at === 1) || site.isSigned(result?.out ?? "")),
  };
  const faults = await site.broken(promises);
  return { said, faults };
}
