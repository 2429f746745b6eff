import { count } from "../support/text.ts";

/** One group of candidates that are the same fix, known by the one that was run. */
export interface Contender {
  readonly index: number;
  readonly bytes: number;
  /** Its row of the patch-by-test matrix. */
  readonly passes: readonly boolean[];
}

export interface Placing extends Contender {
  /** The tests that it passes, of those that some other contender fails. */
  readonly votes: number;
  /** The first rule that puts it behind the winner. */
  readonly lostOn: "choice" | "votes" | "size" | "index" | null;
}

export const shortlistLength = 3;

/** Best first: the one `chosen`, if it is on the shortlist, then by most votes, fewest bytes and lowest index. */
export function rank(contenders: readonly Contender[], chosen: number | null = null): Placing[] {
  const isTelling = (test: number): boolean => contenders.some(({ passes }) => !passes[test]);
  const byVotes = contenders
    .map((one) => ({ ...one, votes: one.passes.filter((passed, test) => passed && isTelling(test)).length }))
    .sort((a, b) => b.votes - a.votes || a.bytes - b.bytes || a.index - b.index);
  const shortlist = byVotes.slice(0, shortlistLength);
  const favourite = shortlist.find(({ index }) => index === chosen);
  const winner = favourite ?? byVotes[0];
  if (!winner) return [];
  const lostOn = (loser: typeof winner): Placing["lostOn"] => {
    if (favourite && shortlist.includes(loser)) return "choice";
    return loser.votes < winner.votes ? "votes" : loser.bytes > winner.bytes ? "size" : "index";
  };
  const losers = byVotes.filter((one) => one !== winner).map((loser) => ({ ...loser, lostOn: lostOn(loser) }));
  return [{ ...winner, lostOn: null }, ...losers];
}

export function whyItLost({ lostOn, votes, bytes }: Placing, winner: Placing): string | null {
  const reasons = {
    choice: `The model preferred candidate ${winner.index}.`,
    votes: `It has ${count(votes, "vote")}, and candidate ${winner.index} has ${winner.votes}.`,
    size: `With as many votes, it changes ${bytes} bytes, and candidate ${winner.index} changes ${winner.bytes}.`,
    index: `It ties with candidate ${winner.index}, which came first.`,
  };
  return lostOn && reasons[lostOn];
}
