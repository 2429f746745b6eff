import { expect, it } from "vitest";
import { directionFor, leadsAmong } from "../../src/search/steering.ts";

const lost = (...codes) =>
  codes.map((code, index) => ({
    index,
    paths: ["a.py"],
    patch: Buffer.from(`patch ${index}`),
    ruling: { reasons: code.split(" ").map((one) => ({ code: one, message: "" })) },
  }));

it("shares the seats between the candidates that came close, and keeps a third for new ideas", () => {
  const leads = leadsAmong(
    lost("still_failing", "regression", "partial_fix", "regression still_failing", "sealed_test_failed"),
  );
  const refined = [0, 1, 2, 3].map((seat) => /patch (\d)/.exec(directionFor({ attempt: 2, seat, leads }))?.[1]);
  expect(refined).toEqual(["2", "1", undefined, "2"]);
});

it("asks for something new where none came close", () => {
  expect(directionFor({ attempt: 2, seat: 0, leads: leadsAmong(lost("still_failing")) })).toContain(
    "none of them tried",
  );
});
