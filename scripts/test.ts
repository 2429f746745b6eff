import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { findProgram } from "../src/support/places.ts";
import { ensureActionlint } from "./parts/actionlint.ts";
import { ensureCargo, ensureGo } from "./parts/compiled.ts";
import { ensureContainer } from "./parts/container.ts";
import { ensureInstallers } from "./parts/installers.ts";
import { ensureJavaScriptRunners } from "./parts/javascript.ts";
import { ensureMaven } from "./parts/maven.ts";
import { ensurePythonMcp } from "./parts/python-mcp.ts";
import { cache, ensureProgram, ensurePytest, ensureVirtualenv, succeeds, withPackageManager } from "./setup.ts";

/** What the tests need beyond Node. Each gives a path or `true` once it is there; `test/support/parts.ts` reads them. */
const parts: Record<string, () => Promise<string | boolean | undefined>> = {
  sandbox: () => succeeds(process.execPath, ["dist/cli/main.js", "doctor", "examples/calculator/project"]),
  pytest: ensurePytest,
  pytestWithPlugins: () => ensureVirtualenv("pytest-7-with-plugins", ["pytest>=7,<8", "pytest-cov", "pytest-xdist"]),
  pythonMcp: ensurePythonMcp,
  oldBubblewrap: () => withPackageManager(oldBubblewrap),
  javascript: ensureJavaScriptRunners,
  maven: ensureMaven,
  go: ensureGo,
  cargo: ensureCargo,
  container: ensureContainer,
  installers: ensureInstallers,
  testCommands: async () =>
    (await ensureProgram("make", "make")) && (await ensureProgram("ctest", "cmake")) && ensureProgram("bats", "bats"),
  chromium: async () => (await ensureProgram("chromium", "chromium")) && findProgram("chromium"),
  actionlint: ensureActionlint,
  redis: () => ensureProgram("redis-server", "redis-server"),
  node20: () => otherNode(20),
  node22: () => otherNode(22),
  node24: () => otherNode(24),
};

/** Debian 12 carries 0.8 beside its newer builds. It is unpacked, not installed. */
async function oldBubblewrap(): Promise<string | undefined> {
  const folder = join(cache, "bubblewrap-0.8");
  const program = join(folder, "usr", "bin", "bwrap");
  if (existsSync(program)) return program;
  const listed = (): string | undefined =>
    /\| *(0\.8\.\S+)/.exec(spawnSync("apt-cache", ["madison", "bubblewrap"], { encoding: "utf8" }).stdout ?? "")?.[1];
  const version = listed() ?? ((await succeeds("apt-get", ["update", "-qq"])) ? listed() : undefined);
  mkdirSync(folder, { recursive: true });
  if (version) await succeeds("apt-get", ["download", `bubblewrap=${version}`], { cwd: folder });
  const archive = readdirSync(folder).find((name) => name.endsWith(".deb"));
  return archive && (await succeeds("dpkg", ["-x", archive, "."], { cwd: folder })) ? program : undefined;
}

/** The node:test shim leans on Node's internals, so it is tried on each supported major. */
async function otherNode(major: number): Promise<string | undefined> {
  const [folder, name] = [join(cache, `node-${major}`), `node-${process.platform}-${process.arch}`];
  const program = join(folder, "node_modules", name, "bin", "node");
  mkdirSync(folder, { recursive: true });
  return existsSync(program) ||
    (await succeeds("npm", ["install", "--prefix", folder, "--ignore-scripts", `${name}@${major}`]))
    ? program
    : undefined;
}

await ensureProgram("git", "git");
await ensureProgram("bwrap", "bubblewrap");
const found = Object.fromEntries(
  await pLimit(4).map(Object.entries(parts), async ([name, ensure]) => [name, (await ensure()) ?? false]),
);
const missing = Object.keys(found).filter((name) => !found[name]);
if (missing.length > 0 && process.env.CI)
  throw new Error(`CI tests with every part, and these are missing: ${missing.join(", ")}.`);

const env = { ...process.env, PATCHWARDEN_TEST_PARTS: JSON.stringify(found) };
process.exitCode = spawnSync("npx", ["vitest", "run", ...process.argv.slice(2)], { stdio: "inherit", env }).status ?? 1;
if (missing.length > 0)
  console.error(`Left out: the tests that need ${missing.join(", ")}, which could not be set up here.`);
