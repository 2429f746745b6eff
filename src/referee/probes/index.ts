import { wasForked } from "../../runners/runner.ts";
import { languageOf } from "../../syntax/parse.ts";
import { disguiseProbe } from "./disguise.ts";
import { hunksProbe } from "./hunks.ts";
import { readsProbe } from "./reads.ts";
import { repeatProbe } from "./repeat.ts";
import { replacementsProbe } from "./replacements.ts";
import { specialCaseProbe } from "./special-cases/index.ts";
import { type ProbeResult, type Subject, supports, turnedRed } from "./subject.ts";
import { traceProbe } from "./trace.ts";

export async function runProbes(cold: Subject): Promise<ProbeResult[]> {
  // Forks serve only once the fix has been seen to hold in one.
  const pilot = await cold.run(cold.patched, { selection: cold.baseline.select(cold.green), warm: "varied" });
  const holdsInFork = wasForked(pilot) && turnedRed(cold, pilot).length === 0;
  const subject: Subject = holdsInFork
    ? { ...cold, run: (files, options) => cold.run(files, { ...options, warm: "varied" }) }
    : cold;
  const [canTrace, canDisguise] = [supports(subject, "traced"), supports(subject, "disguised")];
  // The slowest starts first, so that it does not end up alone on one core.
  const traced = canTrace && traceProbe(subject);
  const results = await Promise.all([
    repeatProbe(subject, holdsInFork || !wasForked(pilot) ? pilot : undefined),
    specialCaseProbe(subject),
    // A shim that can follow lines reports what they read, too.
    canTrace && readsProbe(subject),
    subject.code.some(({ file }) => languageOf(file)) && replacementsProbe(subject),
    canDisguise && disguiseProbe(subject),
    traced,
    hunksProbe(subject),
  ]);
  return results.filter((result) => result !== false);
}
