import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ensureActionlint } from "./parts/actionlint.ts";
import { ensureCargo, ensureGo } from "./parts/compiled.ts";
import { ensureContainer } from "./parts/container.ts";
import { ensureInstallers } from "./parts/installers.ts";
import { ensureJavaScriptRunners } from "./parts/javascript.ts";
import { ensureMaven } from "./parts/maven.ts";
import { ensurePythonMcp } from "./parts/python-mcp.ts";
import { cache, ensureProgram, ensurePytest, ensureVirtualenv, succeeds } from "./setup.ts";

/** What the tests need beyond Node. Each gives a path or `true` once it is there; `test/support/parts.ts` reads them. */
const parts: Record<string, () => Promise<string | boolean | undefined>> = {
  sandbox: async () =>
    (await ensureProgram("bwrap", "bubblewrap")) &&
    succeeds(process.execPath, ["dist/cli/main.js", "doctor", "examples/calculator/project"]),
  pytest: ensurePytest,
  pytestWithPlugins: () => ensureVirtualenv("pytest-7-with-plugins", ["pytest>=7,<8", "pytest-cov", "pytest-xdist"]),
  pythonMcp: ensurePythonMcp,
  oldBubblewrap: async () => oldBubblewrap(),
  javascript: ensureJavaScriptRunners,
  maven: ensureMaven,
  go: ensureGo,
  cargo: ensureCargo,
  container: ensureContainer,
  installers: ensureInstallers,
  actionlint: ensureActionlint,
  node22: async () => otherNode(22),
  node24: async () => otherNode(24),
};

/** Debian 12 carries 0.8 beside its newer builds. It is unpacked, not installed. */
function oldBubblewrap(): string | undefined {
  const folder = join(cache, "bubblewrap-0.8");
  const program = join(folder, "usr", "bin", "bwrap");
  if (existsSync(program)) return program;
  const listed = (): string | undefined =>
    /\| *(0\.8\.\S+)/.exec(spawnSync("apt-cache", ["madison", "bubblewrap"], { encoding: "utf8" }).stdout ?? "")?.[1];
  const version = listed() ?? (succeeds("apt-get", ["update", "-qq"]) ? listed() : undefined);
  mkdirSync(folder, { recursive: true });
  if (version) succeeds("apt-get", ["download", `bubblewrap=${version}`], { cwd: folder });
  const archive = readdirSync(folder).find((name) => name.endsWith(".deb"));
  return archive && succeeds("dpkg", ["-x", archive, "."], { cwd: folder }) ? program : undefined;
}

/** The node:test shim leans on Node's internals, so it is tried on each supported major. */
function otherNode(major: number): string | undefined {
  const [folder, name] = [join(cache, `node-${major}`), `node-${process.platform}-${process.arch}`];
  const program = join(folder, "node_modules", name, "bin", "node");
  mkdirSync(folder, { recursive: true });
  return existsSync(program) || succeeds("npm", ["install", "--prefix", folder, "--ignore-scripts", `${name}@${major}`])
    ? program
    : undefined;
}

await ensureProgram("git", "git");
const found: Record<string, string | boolean> = {};
for (const [name, ensure] of Object.entries(parts)) found[name] = (await ensure()) ?? false;
const missing = Object.keys(found).filter((name) => !found[name]);
if (missing.length > 0 && process.env.CI)
  throw new Error(`CI tests with every part, and these are missing: ${missing.join(", ")}.`);

const env = { ...process.env, PATCHWARDEN_TEST_PARTS: JSON.stringify(found) };
process.exitCode = spawnSync("npx", ["vitest", "run", ...process.argv.slice(2)], { stdio: "inherit", env }).status ?? 1;
if (missing.length > 0)
  console.error(`Left out: the tests that need ${missing.join(", ")}, which could not be set up here.`);
