import { times } from "../support/collections.ts";
import type { Proposer } from "./proposer.ts";

/** Several proposers as one. They take a round's seats in turn, and one that has nothing more to give drops out. */
export function race(entrants: readonly Proposer[]): Proposer {
  const [only, rival] = entrants;
  if (only && !rival) return only;
  const nameOf = ({ name, model }: Proposer): string =>
    model && entrants.filter((other) => other.name === name).length > 1 ? `${name}:${model}` : name;
  const running = new Set(entrants);
  let seats: Proposer[] = [];
  return {
    name: entrants.map(nameOf).join("+"),
    model: entrants.flatMap(({ model }) => model ?? []).join("+") || null,
    isSampled: entrants.some(({ isSampled }) => isSampled) || undefined,
    adviser: entrants.find(({ adviser }) => adviser)?.adviser,
    promptBytes: Math.min(...entrants.map(({ promptBytes = Infinity }) => promptBytes)),
    openRound(samples) {
      seats = times(samples, (turn) => [...running].filter(({ isRanked }) => turn === 0 || !isRanked)).flat();
      return seats.length;
    },
    async propose(ask) {
      const entrant = seats[ask.seat];
      if (!entrant) throw new RangeError(`The round has no seat ${ask.seat}.`);
      const proposal = await entrant.propose(ask);
      if (proposal.isLast || proposal.isRefusal || proposal.objection) running.delete(entrant);
      return { ...proposal, proposer: nameOf(entrant), isLast: running.size === 0 || undefined };
    },
  };
}
