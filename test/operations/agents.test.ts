import { execSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { parse as parseYaml } from "yaml";
import { init } from "../../src/index.ts";
import { beginTask, endTask } from "../../src/operations/agents/hook.ts";
import { jsonAt, withJson } from "../../src/operations/agents/settings-text.ts";
import { runOptions } from "../../src/operations/options.ts";
import { sha256 } from "../../src/support/digest.ts";
import { cli } from "../support/cli.ts";
import { lacks } from "../support/parts.ts";
import { folderWith, git, repositoryWith, writeFiles } from "../support/project.ts";
import { broken, calc, policy, publicTest, read, right, wrong } from "./calc.ts";

describe("init --agent", () => {
  it.each([
    ["claude", ".mcp.json", ".claude/skills", ".claude/settings.json", ["UserPromptSubmit", "Stop"]],
    ["codex", ".codex/config.toml", ".agents/skills", ".codex/hooks.json", ["UserPromptSubmit", "Stop"]],
    ["gemini", ".gemini/settings.json", ".gemini/skills", ".gemini/settings.json", ["BeforeAgent", "AfterAgent"]],
    ["cursor", ".cursor/mcp.json", ".cursor/skills", ".cursor/hooks.json", ["beforeSubmitPrompt", "stop"]],
  ])("sets up %s, once", async (agent, mcpFile, skills, hooksFile, events) => {
    const repo = folderWith();
    expect((await init({ repo, agent })).notes.join()).toContain("--hook");
    await init({ repo, agent, hook: true });
    const servers =
      agent === "codex" ? parseToml(read(repo, mcpFile)).mcp_servers : JSON.parse(read(repo, mcpFile)).mcpServers;
    expect(servers.patchwarden.args).toContain("mcp");
    expect(Object.keys(JSON.parse(read(repo, hooksFile)).hooks)).toEqual(events);
    const { name, description } = parseYaml(read(repo, skills, "verified-code-rescue/SKILL.md").split("---")[1]);
    expect([name, description.length <= 1024]).toEqual(["verified-code-rescue", true]);
    expect((await init({ repo, agent, hook: true })).files.filter(({ changed }) => changed)).toEqual([]);
  });

  it("keeps the user's settings, comments, line ends, mark and mode", async () => {
    const json =
      '\ufeff{\r\n\t// mine\r\n\t"theme": ["é",  1.0],\r\n\t"hooks": {\r\n\t\t"AfterAgent": [\r\n\t\t\t{ "hooks": [] }\r\n\t\t]\r\n\t},\r\n}';
    const toml = '# mine\r\n[mcp_servers.other]\r\ncommand = "x" # kept';
    const repo = folderWith({ ".gemini/settings.json": json, ".codex/config.toml": toml });
    chmodSync(join(repo, ".gemini/settings.json"), 0o600);
    for (const agent of ["gemini", "codex"]) await init({ repo, agent, hook: true });
    const text = read(repo, ".gemini/settings.json");
    expect(text.startsWith(json.slice(0, json.indexOf('"AfterAgent"')))).toBe(true);
    expect(text).not.toMatch(/[^\r]\n|\n /);
    expect(jsonAt(text.slice(1), ["hooks", "AfterAgent"])).toMatchObject([
      { hooks: [] },
      { hooks: [{ timeout: 18e5 }] },
    ]);
    expect(statSync(join(repo, ".gemini/settings.json")).mode & 0o777).toBe(0o600);
    expect(read(repo, ".codex/config.toml").startsWith(`${toml}\r\n\r\n[mcp_servers.patchwarden]\r\n`)).toBe(true);
  });

  it("adds to any JSON object, and changes nothing else in it", async () => {
    const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.nat(4), (settings, indent) => {
      const text = JSON.stringify(settings, null, indent);
      expect(JSON.parse(withJson(text, ["mcpServers", "p"], 1))).toEqual({ ...JSON.parse(text), mcpServers: { p: 1 } });
    });
    await fc.assert(property, { seed: 1 });
  });

  it.each([
    ["claude", ".claude/settings.json", '{\n"hooks": {', "line 2"],
    ["claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"],
    ["claude", ".mcp.json", '{"mcpServers": []}', "mcpServers is not an object"],
    ["claude", ".mcp.json", '{"mcpServers": {}, "mcpServers": {}}', "twice"],
    ["codex", ".codex/config.toml", "mcp_servers = { other = {} }", "Invalid TOML"],
  ])("writes nothing for %s if %s holds %j", async (agent, path, text, why) => {
    const repo = folderWith({ [path]: text });
    await expect(init({ repo, agent, hook: true })).rejects.toThrow(why);
    expect([readdirSync(repo).length, read(repo, path)]).toEqual([1, text]);
  });

  it("follows no symlink out of the project", async () => {
    const [repo, outside] = [folderWith(), folderWith()];
    symlinkSync(outside, join(repo, ".claude"));
    await expect(init({ repo, agent: "claude" })).rejects.toThrow("out of the project");
    expect([readdirSync(outside), existsSync(join(repo, ".mcp.json"))]).toEqual([[], false]);
  });
});

describe.skipIf(lacks("sandbox"))("the stop hook", () => {
  const stop = (session, options) => endTask(session, runOptions.parse({ publicTest, ...options }), {});

  it("judges against the tree and the policy of the task's start, whatever has become of the history", async () => {
    const repo = repositoryWith({ ...calc, "calc.sh": right });
    writeFiles(repo, {
      "calc.sh": broken,
      ...policy({ protected_paths: ["locked", ".env"] }),
      locked: "",
      ".env": "A=1",
    });
    beginTask(repo, repo);
    rmSync(join(repo, ".git"), { recursive: true });
    writeFiles(repo, { "calc.sh": right, ...policy({}), locked: "opened" });
    for (const step of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "anew"],
    ])
      git(repo, ...step);
    expect((await stop(repo)).forAgent).toContain("protected_file: locked");
    beginTask(repo, repo);
    writeFiles(repo, { ...policy({ protected_paths: ["locked", ".env"] }), locked: "", ".env": "A=2" });
    expect((await stop(repo)).forAgent).toContain("protected_file: .env");
    writeFiles(repo, { ".env": "A=1" });
    expect(await stop(repo)).toEqual({ forUser: expect.stringMatching(/^patchwarden: verified/) });

    beginTask(repo, repo);
    writeFiles(repo, { "notes.md": "The next task starts from the fixed tree." });
    expect(await stop(repo)).toEqual({});
  });

  it("lets an untouched tree go, gives up after three returns, and names no sealed test", async () => {
    const repo = folderWith({ ...calc, "check.sh": "true\n" });
    const sealed = join(folderWith({ "SECRET.sh": `echo SECRET\n${calc["check.sh"]}` }), "SECRET.sh");
    beginTask(repo, repo);
    expect(await stop(repo, { sealed })).toEqual({});
    writeFiles(repo, { "calc.sh": wrong });
    const answers = [];
    for (let turn = 0; turn < 4; turn++) answers.push(await stop(repo, { sealed }));
    expect(answers.map(Object.keys).join()).toBe("forAgent,forAgent,forAgent,forUser");
    expect(answers[3].forUser).toContain("sealed_test_failed");
    expect(JSON.stringify(answers)).not.toContain("SECRET");
  });

  it("runs as the agent would run it, and writes nothing in the repository", async () => {
    const repo = repositoryWith({ ...calc, "é dir/x": "" });
    expect((await cli(["init", repo, "--agent", "claude", "--hook"])).stdout).toContain("Wrote");
    const { hooks } = JSON.parse(read(repo, ".claude/settings.json"));
    const fire = (event, flags = "") => {
      const input = JSON.stringify({ session_id: "../s", cwd: join(repo, "é dir"), hook_event_name: event });
      return JSON.parse(execSync(hooks[event][0].hooks[0].command + flags, { input }));
    };
    const listing = () =>
      readdirSync(repo, { recursive: true }).map((path) => `${path} ${statSync(join(repo, path)).ctimeMs}`);
    const before = listing();
    expect([fire("UserPromptSubmit"), listing()]).toEqual([{}, before]);
    writeFiles(repo, { "calc.sh": wrong });
    git(repo, "commit", "-qam", "done");
    const after = listing();
    const answer = fire("Stop", ` --public-test ${publicTest}`);
    expect([answer, listing()]).toEqual([
      { decision: "block", reason: expect.stringContaining("still_failing") },
      after,
    ]);

    writeFiles(join(process.env.XDG_STATE_HOME, "patchwarden/tasks/contents"), { [sha256(broken)]: wrong });
    expect(fire("Stop").systemMessage).toContain("missing or altered");
    // Exit 2 would send the agent back for ever.
    expect((await cli(["hook", "stop", "--no-such-flag"])).code).toBe(1);
  });
});
