import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { freePort } from "../../scripts/daemons.ts";
import { packageRoot } from "../../src/support/places.ts";
import { clientOf, snippet } from "../http/service.ts";
import { lacks } from "../support/parts.ts";
import { git, writeFiles } from "../support/project.ts";
import { Stranger } from "./stranger.ts";

/** npm builds a git dependency from scratch, which takes longer than CI has. It installs what is committed. */
const fromGit = Boolean(process.env.INSTALL_FROM_GIT);

const program = `import { readFileSync } from "node:fs";
import { type RunResult, type Verdict, verify } from "patchwarden";
const result: RunResult = await verify({ repo: process.argv[2], patch: readFileSync(process.argv[3] ?? "") });
const verdict: Verdict = result.verdict;
// @ts-expect-error The types are real, and not any.
export const wrong: number = result.verdict;
console.log(verdict);
`;

describe.skipIf(lacks("sandbox"))(`installed from ${fromGit ? "a git URL" : "the tarball"}`, () => {
  let stranger: Stranger;
  let example: string;
  afterAll(() => stranger?.leave());
  beforeAll(async () => {
    stranger = new Stranger();
    const shop = stranger.folder();
    const packed = () => execFileSync("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", shop]);
    if (fromGit) git(packageRoot, "clone", "-q", "--bare", "--no-local", ".", shop);
    const source = fromGit ? `git+file://${shop}` : join(shop, packed().toString().trim());
    stranger.own(shop);
    const install = ["npm", "install", "--no-audit", "--no-fund", source];
    const installed = await stranger.run(install);
    expect(installed, installed.stderr).toMatchObject({ code: 0 });
    example = join(stranger.app, "node_modules/patchwarden/examples/calculator");

    writeFiles(stranger.app, { "use.mts": program });
    const types = ["--typeRoots", join(packageRoot, "node_modules/@types"), "--types", "node"];
    const tsc = [join(packageRoot, "node_modules/.bin/tsc"), "--strict", "--module", "nodenext", ...types, "use.mts"];
    const compiled = await new Promise((resolve) => {
      const child = spawn(process.execPath, tsc, { cwd: stranger.app, stdio: "inherit" });
      child.on("exit", resolve);
    });
    expect(compiled).toBe(0);
  }, 600_000);

  describe("for an ordinary user", () => {
    const answerTo = async (args, cwd) => {
      const { code, stdout, stderr } = await stranger.run([stranger.bin, ...args, "--json"], cwd);
      expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: "" });
      return JSON.parse(stdout);
    };
    const start = (args, cwd) => {
      const child = spawn(stranger.bin, args, stranger.as(cwd));
      const closed = once(child, "close");
      onTestFinished(() => child.kill() && closed);
      return { child, lines: createInterface(child.stdout)[Symbol.asyncIterator]() };
    };
    const project = () => stranger.folder({}, join(example, "project"));

    it("runs demo, which checks and repairs", async () => {
      const { scenes } = await answerTo(["demo", "calculator"]);
      expect(scenes.map(({ result }) => [result.operation, result.sandbox, result.applied])).toEqual([
        ["check", "bubblewrap", false],
        ["repair", "bubblewrap", true],
        ["check", "bubblewrap", false],
      ]);
    });

    it("runs verify, from the command line and from the library", async () => {
      const [repo, patch] = [project(), join(example, "proposals/add.patch")];
      expect(await answerTo(["verify", "--patch", patch], repo)).toMatchObject({ verdict: "verified" });
      expect(await stranger.run(["node", "use.mjs", repo, patch])).toMatchObject({ stdout: "verified\n" });
    });

    it("runs snippet, which finds a fix", async () => {
      const cases = JSON.stringify(snippet.test_cases);
      const cwd = stranger.folder({ "a.py": "n = int(input())\nprint(m * 2)\n", "cases.json": cases });
      expect(await answerTo(["snippet", "a.py", "--cases", "cases.json"], cwd)).toMatchObject({ fix_verified: true });
    });

    it("runs mcp", async () => {
      const { child, lines } = start(["mcp"], project());
      const ask = async (id, method, params) => {
        child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
        return JSON.parse((await lines.next()).value).result;
      };
      const clientInfo = { name: "stranger", version: "1" };
      await ask(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
      const answer = await ask(2, "tools/call", { name: "rescue_python_snippet", arguments: snippet });
      expect(answer.structuredContent).toMatchObject({ fix_verified: true });
    });

    it("runs serve, with its page", async () => {
      const port = await freePort();
      await start(["serve", "--port", String(port)]).lines.next();
      const url = `http://127.0.0.1:${port}`;
      const token = readFileSync(join(stranger.home, ".local/state/patchwarden/token"), "utf8").trim();
      expect((await clientOf(url, token).post("/v1/snippet?wait=50", snippet)).job.verdict).toBe("verified");
      const page = await (await fetch(url)).text();
      const assets = [...page.matchAll(/(?:src|href)="([^":]+)"/g)].map(([, path]) => fetch(new URL(path, url)));
      expect((await Promise.all(assets)).map(({ status }) => status)).toEqual([200, 200]);
    });
  });
});
