import { wasForked } from "../../runners/runner.ts";
import { disguiseProbe } from "./disguise.ts";
import { hunksProbe } from "./hunks.ts";
import { readsProbe } from "./reads.ts";
import { repeatProbe } from "./repeat.ts";
import { specialCaseProbe } from "./special-cases/index.ts";
import { type ProbeResult, type Subject, supports, turnedRed } from "./subject.ts";
import { traceProbe } from "./trace.ts";

type Probe = (subject: Subject) => Promise<ProbeResult>;

export async function runProbes(cold: Subject): Promise<ProbeResult[]> {
  // Forks serve only once the fix has been seen to hold in one.
  const pilot = await cold.run(cold.patched, { selection: cold.baseline.select(cold.green), warm: "varied" });
  const holdsInFork = wasForked(pilot) && turnedRed(cold, pilot).length === 0;
  const subject: Subject = holdsInFork
    ? { ...cold, run: (files, options) => cold.run(files, { ...options, warm: "varied" }) }
    : cold;
  const repeat: Probe = (one) => repeatProbe(one, holdsInFork || !wasForked(pilot) ? pilot : undefined);
  const [canTrace, canDisguise] = [supports(subject, "traced"), supports(subject, "disguised")];
  // A shim that can follow lines reports what they read, too.
  const probes = [
    repeat,
    specialCaseProbe,
    canTrace && readsProbe,
    canDisguise && disguiseProbe,
    canTrace && traceProbe,
    hunksProbe,
  ].filter((probe) => probe !== false);
  // The slowest starts first, so that it does not end up alone on one core.
  const traced = canTrace ? traceProbe(subject) : undefined;
  return await Promise.all(probes.map((probe) => (probe === traceProbe && traced ? traced : probe(subject))));
}
