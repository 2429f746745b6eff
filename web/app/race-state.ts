import type { Lane, Progress } from "../api/types.ts";

const mostMessages = 200;

export interface Race {
  readonly lanes: ReadonlyMap<number, Lane>;
  readonly messages: readonly string[];
}

export const noRace: Race = { lanes: new Map(), messages: [] };

/** A demo plays several runs, and each numbers its candidates from 0. */
export function advance(race: Race, { message, candidate }: Progress, hasSeveralRuns: boolean): Race {
  const messages = [...race.messages, message].slice(-mostMessages);
  if (!candidate) return { ...race, messages };
  const isNextRun = hasSeveralRuns && (race.lanes.get(candidate.index)?.state ?? "running") !== "running";
  return { lanes: new Map(isNextRun ? [] : race.lanes).set(candidate.index, candidate), messages };
}
