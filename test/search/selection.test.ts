import { describe, expect, it } from "vitest";
import { adding, auditOf, calc, publicTest, read, right } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, readRunFile } from "../support/project.ts";
import { fix, project, repairWith, sizeIs, sizing, testOf } from "./stand-in.ts";

describe.skipIf(lacks("sandbox"))("ranking verified fixes", () => {
  it("prefers the larger fix that the model's tests vote for, and shows it nothing sealed", async () => {
    const content = testOf({ "a | <b>": sizeIs(3, 3), negative: sizeIs(-3, 3) });
    const { result, requests } = await repairWith(
      [
        ...["-n", "Math.abs(n)", "Math.abs( n )"].map((body) => fix(sizing(body))),
        { differences: "Positive numbers.", path: "test/apart.test.js", content },
        { reason: "Either.", candidate: null },
      ],
      {
        repo: folderWith({ ...project, "test/hidden.test.js": testOf({ PRIVATE: sizeIs(-5, 5) }) }),
        sealed: "test/hidden.test.js",
        samples: 3,
      },
    );
    expect(result).toMatchObject({ verdict: "verified", selected_index: 1, spend: { requests: 5 } });
    expect(readRunFile(result, "evidence.json").ranking.groups).toMatchObject([
      { index: 1, members: [1, 2], passes: [true, true], votes: 1, lost_on: null },
      { index: 0, members: [0], passes: [false, true], votes: 0, lost_on: "votes" },
    ]);
    expect(read(result.out, "report.md")).toContain("a \\| \\<b\\> | passed | failed |");
    expect(read(result.out, "repair.patch")).not.toContain("apart");
    expect(auditOf(result).flatMap(({ purpose }) => purpose ?? [])).toEqual(["tell_apart", "choose"]);
    expect(requests.map(({ body }) => body).join()).not.toMatch(/PRIVATE|hidden\.test/);
  });

  const larger = fix(adding("($2) + ($1)"), "calc.sh");
  it.each([
    ["takes the model's choice", [larger, { reason: "Clearer.", candidate: 1 }], 1, "preferred candidate 1"],
    ["ignores a choice that was not offered", [larger, { reason: "", candidate: 7 }], 0, "not on the shortlist"],
    ["survives a request that is turned down", [larger, 401], 0, "refused the request"],
    ["survives an empty purse", [{ ...larger, tokens: 19_000 }], 0, "--max-tokens leaves too little"],
  ])("%s", async (_, answers, winner, note) => {
    const options = { repo: folderWith(calc), publicTest, samples: 2, maxTokens: 20_000 };
    const { result } = await repairWith([fix(right, "calc.sh"), ...answers], options);
    expect(result).toMatchObject({ verdict: "verified", selected_index: winner });
    expect(result.notes.join()).toContain(note);
  });
});
