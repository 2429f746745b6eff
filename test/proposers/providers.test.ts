import { describe, expect, it } from "vitest";
import { calc, proposal, repairCalc, right, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor } from "../support/project.ts";

describe("choosing a proposer", () => {
  it.each([
    [{ provider: "search", modelCmd: "true" }, /Name one source/],
    [{ model: "some-model" }, /--model goes with/],
    [{ modelCmd: "true", proposals: "." }, /Name one source/],
    [{ provider: "command" }, /needs --model-cmd/],
    [{ provider: "deterministic" }, /needs --proposals/],
    [{ proposals: "no/such/folder" }, /holds no/],
    [{ modelCmd: "true", model: "some-model" }, /--model goes with/],
    [{ proposals: ".", passEnv: ["HOME"] }, /go with --model-cmd/],
    [{ modelCmd: "true", passEnv: ["NOT_SET_ANYWHERE"] }, /not set/],
    [{ modelCmd: "true", passPath: ["no/such/path"] }, /does not exist/],
  ])("refuses %j before any test runs", async (options, message) => {
    expect(await repairCalc(options)).toMatchObject({
      reasons: [{ code: "usage_error", message: expect.stringMatching(message) }],
      sandbox: null,
    });
  });
});

describe.skipIf(lacks("sandbox"))("--proposals", () => {
  it("replays patches and JSON in name order, goes on after a bad one, and passes over other files", async () => {
    const repo = folderWith(calc);
    const proposals = folderWith({
      "c.json": `\ufeff${proposal(right, { cause: null, reasons: null })}\r\n`,
      "b.patch": patchFor(repo, { "calc.sh": wrong }),
      "a.patch": "Not a diff.\n",
      "._a.patch": "\0",
      "README.md": "",
      "old.json/inside": "",
    });
    const { candidates } = await repairCalc({ repo, proposals, samples: 10 });
    expect(candidates.map(({ label, status }) => `${label} ${status}`)).toEqual([
      "a.patch invalid_patch",
      "b.patch public_test_failed",
      "c.json passed",
    ]);
  });
});
