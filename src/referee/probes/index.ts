import { wasForked } from "../../runners/runner.ts";
import { languageOf } from "../../syntax/parse.ts";
import { disguiseProbe } from "./disguise.ts";
import { hunksProbe } from "./hunks.ts";
import { readsProbe } from "./reads.ts";
import { repeatProbe } from "./repeat.ts";
import { specialCaseProbe } from "./special-cases/index.ts";
import { type ProbeResult, type Subject, turnedRed } from "./subject.ts";
import { traceProbe } from "./trace.ts";

type Probe = (subject: Subject) => Promise<ProbeResult>;

const needingShim: readonly Probe[] = [readsProbe, disguiseProbe, traceProbe];

export async function runProbes(cold: Subject): Promise<ProbeResult[]> {
  // Forks serve only once the fix has been seen to hold in one.
  const pilot = await cold.run(cold.patched, { selection: cold.baseline.select(cold.green), warm: "varied" });
  const holdsInFork = wasForked(pilot) && turnedRed(cold, pilot).length === 0;
  const subject: Subject = holdsInFork
    ? { ...cold, run: (files, options) => cold.run(files, { ...options, warm: "varied" }) }
    : cold;
  const repeat: Probe = (one) => repeatProbe(one, holdsInFork || !wasForked(pilot) ? pilot : undefined);
  const hasShim = subject.green.some(({ file, byExitCode }) => !byExitCode || languageOf(file));
  const probes = [repeat, specialCaseProbe, ...(hasShim ? needingShim : []), hunksProbe];
  // The slowest starts first, so that it does not end up alone on one core.
  const traced = hasShim ? traceProbe(subject) : undefined;
  return await Promise.all(probes.map((probe) => (probe === traceProbe && traced ? traced : probe(subject))));
}
