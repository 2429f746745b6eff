import { afterEach, describe, expect, it, vi } from "vitest";
import { repair } from "../../src/index.ts";
import { chooseSources } from "../../src/proposers/sources.ts";
import { calc, proposal, repairCalc, right, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, patchFor } from "../support/project.ts";

afterEach(() => vi.unstubAllEnvs());

describe("choosing a proposer", () => {
  const bothKeys = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b" };

  it.each([
    [{}, {}, [{ provider: "search" }], null],
    [{ ANTHROPIC_API_KEY: " ", OPENAI_API_KEY: "b" }, {}, [{ provider: "openai" }], "OPENAI_API_KEY"],
    [bothKeys, {}, [{ provider: "claude" }], "ANTHROPIC_API_KEY"],
    [bothKeys, { model: "gpt-5.6-terra" }, [{ provider: "openai" }], "OPENAI_API_KEY"],
    [{ ...bothKeys, PATCHWARDEN_PROVIDER: "search" }, {}, [{ provider: "search" }], "PATCHWARDEN_PROVIDER"],
    [bothKeys, { provider: "search" }, [{ provider: "search" }], null],
    [bothKeys, { proposals: "." }, [{ provider: "deterministic" }], null],
    [{}, { provider: "openai:qwen:7b", agent: ["aider"] }, [{ model: "qwen:7b" }, { agent: "aider" }], null],
  ])("with the variables %j and the options %j", (variables, options, sources, chosenBy) => {
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    expect(chooseSources(repair.input.parse(options))).toMatchObject({ sources, chosenBy });
  });

  it.each([
    { provider: "gpt" },
    { agent: ["vim"] },
    { baseUrl: "localhost:1" },
    { baseUrl: "http://me:pw@localhost" },
    { price: ["3"] },
  ])("refuses the malformed %j", async (options) => {
    await expect(repair(options)).rejects.toThrow(/Bad option/);
  });

  it.each([
    [{ provider: ["claude", "openai"], model: "some-model" }, /write NAME:MODEL/],
    [{ provider: "search:some-model" }, /take a model after/],
    [{ apiKeyEnv: "HOME" }, /goes with --base-url/],
    [{ baseUrl: "http://127.0.0.1/v1", apiKeyEnv: "NOT_SET_ANYWHERE" }, /not set/],
    [{ baseUrl: "http://127.0.0.1/v1", maxCost: 1, price: ["other=1,2"] }, /--max-cost needs the price of default/],
    [{ agent: "codex", maxTokens: 1000 }, /cannot bind/],
    [{ price: ["1,2"] }, /go with --provider/],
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
