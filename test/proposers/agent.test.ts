import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { agent, agentLogs, auditOf, calc, read, repairCalc, right, writes, wrong } from "../operations/calc.ts";
import { lacks } from "../support/parts.ts";
import { codesOf, folderWith, readRunFile, repositoryWith } from "../support/project.ts";

const keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"];

/** Puts a stub on `PATH`, laid out as npm would, with its script in a second package. */
function install(name, script, first = []) {
  const program = "lib/node_modules/agent/cli";
  const prefix = folderWith({
    [program]: '#!/bin/sh\n. "$(dirname "$0")/../helper/script"\n',
    "lib/node_modules/helper/script": script,
  });
  chmodSync(join(prefix, program), 0o755);
  symlinkSync(join(prefix, program), join(prefix, name));
  vi.stubEnv("PATH", [...first, prefix, process.env.PATH].join(":"));
  for (const key of keys) vi.stubEnv(key, `made-up-${key}`);
}

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(lacks("sandbox"))("--agent", () => {
  it.each([
    ["claude", "ANTHROPIC_API_KEY", ".claude/settings.json", /--bare .*--print # Issue/],
    ["codex", "CODEX_API_KEY", ".codex/config.toml", /exec --sandbox workspace-write .* # Issue/],
    ["gemini", "GEMINI_API_KEY", ".gemini/settings.json", /auto_edit .*--prompt # Issue/],
    ["aider", "OPENAI_API_KEY", ".aider.conf.yml", /--message # Issue.*--file=calc.sh --read=check.sh/s],
  ])(
    "gives %s its flags and its key alone, and neither history nor the project's settings",
    async (name, key, settings, args) => {
      const repo = repositoryWith({ ...calc, [settings]: "theirs", [`bin/${name}`]: "#!/bin/sh\necho planted" });
      install(
        name,
        `echo $(env | grep _API_KEY=); echo $(ls -A); echo "$@"; ${writes(wrong)}; mkdir -p $(dirname ${settings}); echo ours > ${settings}`,
        [join(repo, "bin")],
      );
      const result = await repairCalc({ repo, agent: name, model: "gpt-x", maxAttempts: 1 });
      const [log] = agentLogs(result);
      expect(log.split("\n", 2)).toEqual([`${key}=[${key}]`, "bin calc.sh check.sh"]);
      expect(log).toMatch(args);
      expect(log).toMatch(/--model gpt-x\n$/);
      expect(result.candidates).toMatchObject([{ paths: ["calc.sh"], status: "public_test_failed" }]);
    },
  );

  it("throws away a change that holds the key", async () => {
    install("claude", 'echo "# $ANTHROPIC_API_KEY" >> calc.sh');
    const result = await repairCalc({ agent: "claude", maxAttempts: 1 });
    expect(result.candidates).toMatchObject([{ paths: [], status: "provider_error" }]);
    expect(read(result.out, "evidence.json")).not.toContain("made-up");
  });

  it("runs nothing without a key", async () => {
    install("gemini", "true");
    vi.stubEnv("GEMINI_API_KEY", "");
    expect(await repairCalc({ agent: "gemini" })).toMatchObject({
      reasons: [{ code: "provider_unavailable" }],
      sandbox: null,
    });
  });

  it("may say that it cannot fix the failure", async () => {
    const result = await repairCalc({
      modelCmd: agent(`${writes(right)}; echo "CANNOT_FIX: No spec." > PATCHWARDEN_NOTE`),
    });
    expect([result.verdict, codesOf(result), result.candidates.length]).toEqual(["needs_review", ["cannot_fix"], 1]);
    expect(result.reasons[0].message).toContain("No spec.");
  });

  it("races a command, which goes on alone once the agent has dropped out", async () => {
    install("codex", 'echo "TEST_IS_WRONG: Odd." > PATCHWARDEN_NOTE');
    const script = `if [ $1 = 0 ]; then ${writes(wrong)}; else ${writes(right)}; fi; echo "CAUSE: A minus." > PATCHWARDEN_NOTE`;
    const result = await repairCalc({ agent: "codex", modelCmd: agent(script) });
    expect(result.candidates.map(({ attempt, proposer, status }) => `${attempt} ${proposer} ${status}`)).toEqual([
      "1 command public_test_failed",
      "1 agent:codex no_change",
      "2 command passed",
    ]);
    expect(result).toMatchObject({
      cause: "A minus.",
      notes: expect.arrayContaining([expect.stringContaining("Odd.")]),
    });
    expect(readRunFile(result, "receipt.json").provider).toBe("command+agent:codex");
    expect(auditOf(result).at(-1)).toMatchObject({ event: "accepted", provider: "command" });
  });
});
