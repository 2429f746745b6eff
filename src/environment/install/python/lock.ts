import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Snapshot } from "../../../target/snapshot.ts";
import { at, entriesAt, fromToml } from "../../manifests/data.ts";
import { pyprojectRequirements } from "../../manifests/pyproject.ts";
import { demand, InstallError } from "../failure.ts";
import { textsOf, writeTexts } from "../site.ts";
import type { PythonTools } from "./uv.ts";

const commands = { "uv.lock": "uv lock", "poetry.lock": "poetry lock", "pdm.lock": "pdm lock" };
/** The rest of `[tool.uv]` could turn builds on, or name another index. */
const aboutVersions =
  /^((dev|override|constraint)-dependencies|default-groups|conflicts|(required-)?environments|package|resolution|prerelease|exclude-newer)$/;

/** Brings `uv.lock` up to a patch that changes what `pyproject.toml` asks for. For other locks, it says what to run. */
export async function followLock(
  tools: PythonTools,
  files: Snapshot,
): Promise<{ texts: Record<string, string>; notes: string[] }> {
  const { base } = tools.depot;
  const askedIn = (snapshot: Snapshot): string =>
    JSON.stringify(pyprojectRequirements(snapshot.text("pyproject.toml"), "pyproject.toml"));
  const stale = Object.entries(commands).filter(
    ([lock]) => files.has(lock) && files.text(lock) === base.text(lock) && askedIn(files) !== askedIn(base),
  );
  const relocked = stale.some(([lock]) => lock === "uv.lock") ? await relock(tools, files) : undefined;
  return {
    texts: relocked ? { "uv.lock": relocked } : {},
    notes: stale
      .filter(([lock]) => !(relocked && lock === "uv.lock"))
      .map(([lock, command]) => `${lock} is behind the patch. Run \`${command}\` once that is applied.`),
  };
}

async function relock({ depot, python, uv, registry }: PythonTools, files: Snapshot): Promise<string | undefined> {
  const text = files.text("pyproject.toml");
  const toml = fromToml(text);
  // uv would look at, or clone, whatever these name.
  if (pyprojectRequirements(text, "pyproject.toml").some(({ source }) => source) || at(toml, "tool", "uv", "workspace"))
    return undefined;
  const settings = Object.fromEntries(entriesAt(toml, "tool", "uv").filter(([key]) => aboutVersions.test(key)));
  const texts = { ...textsOf(files, ["uv.lock"]), "pyproject.toml": stringify({ ...toml, tool: { uv: settings } }) };
  try {
    const entry = await depot.obtain("python-lock", texts, async (site) => {
      writeTexts(site.work, texts);
      const command = [
        uv.executable,
        "lock",
        "--no-build",
        "--keyring-provider",
        "disabled",
        "--python",
        python.toolchain.executable,
      ];
      demand(
        await site.download({ command, toolchains: [python.toolchain, uv], cwd: site.work }, registry),
        "update uv.lock",
      );
      return readFileSync(join(site.work, "uv.lock"), "utf8");
    });
    return entry.facts;
  } catch (error) {
    if (error instanceof InstallError) return undefined;
    throw error;
  }
}
