import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureVirtualenv } from "../../scripts/setup.ts";
import type { FileChange } from "../../src/patch/change.ts";
import { once } from "../../src/support/collections.ts";
import { withText } from "../../src/target/snapshot.ts";
import { installNodeModules, unpack } from "../registry.ts";
import { type Bug, bugs, idOf } from "./bugs.ts";

const shelf = "search";

export interface Prepared {
  readonly bug: Bug;
  /** The release with the fix. Only ever copied. */
  readonly release: string;
  readonly fixedSource: string;
  readonly brokenSource: string;
  /** Absent for an npm package. */
  readonly python: string | undefined;
}

/** One for all the projects. None of them is installed in it, so the tests can only import the copy. */
const sharedPython = once(async () => {
  const needs = new Set(["pytest", ...bugs.flatMap(({ registry, needs }) => (registry === "pypi" ? needs : []))]);
  const python = await ensureVirtualenv(join(shelf, "venv"), [...needs]);
  if (!python) throw new Error(`Could not install ${[...needs].join(", ")}.`);
  return python;
});

export async function prepare(bug: Bug): Promise<Prepared> {
  const { registry, name, fixed, needs } = bug;
  const release = await unpack(registry, name, fixed.version, { shelf });
  if (registry === "npm" && !existsSync(join(release, "node_modules"))) installNodeModules(release, needs);
  const lines = linesOf(join(release, fixed.file));
  return {
    bug,
    release,
    fixedSource: lines.join("\n"),
    brokenSource: lines.toSpliced(fixed.line - 1, 1, ...(await buggyLines(bug))).join("\n"),
    python: registry === "pypi" ? await sharedPython() : undefined,
  };
}

export function theFix({ bug, brokenSource, fixedSource }: Prepared): FileChange {
  return { path: bug.fixed.file, before: withText(undefined, brokenSource), after: withText(undefined, fixedSource) };
}

/** The whole release, with the bug in it. */
export function copyBroken({ bug, release, brokenSource }: Prepared, folder: string): string {
  cpSync(release, folder, { recursive: true, verbatimSymlinks: true });
  writeFileSync(join(folder, bug.fixed.file), brokenSource);
  return folder;
}

/** What the search gets: the broken release, less the held-back tests. */
export function copyForSearch(prepared: Prepared, folder: string): string {
  const { heldBack, knownFailures } = prepared.bug;
  copyBroken(prepared, folder);
  for (const { file, from, to } of heldBack.toSorted((a, b) => b.from - a.from)) {
    const path = join(folder, file);
    const kept = linesOf(path).toSpliced(from - 1, to - from + 1);
    writeFileSync(path, kept.join("\n"));
  }
  if (knownFailures.length > 0)
    writeFileSync(join(folder, ".repair-policy.json"), JSON.stringify({ known_failures: knownFailures }));
  return folder;
}

async function buggyLines(bug: Bug): Promise<string[]> {
  const { registry, name, broken } = bug;
  if (!broken) return [];
  const release = await unpack(registry, name, broken.version, { shelf, wheel: registry === "pypi" });
  const line = linesOf(join(release, broken.file))[broken.line - 1];
  if (line === undefined) throw new Error(`The buggy line of ${idOf(bug)} is not in ${broken.version}.`);
  return [line];
}

function linesOf(path: string): string[] {
  return readFileSync(path, "utf8").split("\n");
}
