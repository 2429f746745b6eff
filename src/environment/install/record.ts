import type { Installation } from "./installer.ts";

/** What was installed, as plain data. */
export interface InstallRecord
  extends Pick<Installation, "ecosystem" | "tool" | "inputs" | "packages" | "notes" | "unmet"> {
  readonly digests: readonly string[];
  /** Whether all of it was in the cache. */
  readonly reused: boolean;
  readonly lockfiles: Readonly<Record<string, string>>;
}

export function recordOf({
  ecosystem,
  tool,
  inputs,
  packages,
  notes,
  unmet,
  entries,
  lockfiles = {},
}: Installation): InstallRecord {
  const [digests, reused] = [entries.map(({ digest }) => digest), entries.every((entry) => entry.reused)];
  return { ecosystem, tool, inputs, digests, reused, packages, notes, unmet, lockfiles };
}

/** For the evidence, which has the lockfiles as a patch. */
export function installEvidence(records: readonly InstallRecord[] | undefined): object[] | undefined {
  return records?.map(({ lockfiles: _, ...record }) => record);
}
