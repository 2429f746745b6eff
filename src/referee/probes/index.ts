import { languageOf } from "../../syntax/parse.ts";
import { disguiseProbe } from "./disguise.ts";
import { hunksProbe } from "./hunks.ts";
import { readsProbe } from "./reads.ts";
import { repeatProbe } from "./repeat.ts";
import { specialCaseProbe } from "./special-cases/index.ts";
import type { ProbeResult, Subject } from "./subject.ts";
import { traceProbe } from "./trace.ts";

type Probe = (subject: Subject) => Promise<ProbeResult>;

const needingShim: readonly Probe[] = [readsProbe, disguiseProbe, traceProbe];

export function runProbes(subject: Subject): Promise<ProbeResult[]> {
  const hasShim = subject.green.some(({ file, byExitCode }) => !byExitCode || languageOf(file));
  const probes = [repeatProbe, specialCaseProbe, ...(hasShim ? needingShim : []), hunksProbe];
  return Promise.all(probes.map((probe) => probe(subject)));
}
