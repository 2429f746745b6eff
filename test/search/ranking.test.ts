import { describe, expect, it } from "vitest";
import { rank } from "../../src/search/ranking.ts";

const contender = (index, bytes, row = "") => ({ index, bytes, passes: [...row].map((mark) => mark === "+") });
const standings = (...args) => rank(...args).map(({ index, votes, lostOn }) => `${index} ${votes} ${lostOn}`);
const pool = [contender(0, 5, "+--"), contender(1, 30, "+++"), contender(2, 20, "++-"), contender(3, 9, "+-+")];

describe("rank", () => {
  it("counts a vote only for a test that another contender fails", () => {
    expect(standings(pool)).toEqual(["1 2 null", "3 1 votes", "2 1 votes", "0 0 votes"]);
  });

  it("lets a choice among the top three beat the votes, and no other choice", () => {
    expect(standings(pool, 2)).toEqual(["2 1 null", "1 2 choice", "3 1 choice", "0 0 votes"]);
    expect(rank(pool, 0)).toEqual(rank(pool));
  });

  it("takes the smallest on a tie, then the first, in whatever order they come", () => {
    expect(standings([contender(2, 4), contender(0, 9), contender(1, 4)])).toEqual([
      "1 0 null",
      "2 0 index",
      "0 0 size",
    ]);
    expect(rank([])).toEqual([]);
  });
});
