import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/support/digest.ts";
import { cache, succeeds } from "../setup.ts";

/** The shims lean on the runners' internals, so each is tried at both ends of its range. */
const generations = {
  newest: ["jest@30", "mocha@12", "chai@4", "tape@5", "ava@8", "tsx@4", "vitest@5", "vite@8"],
  oldest: ["jest@26", "mocha@5", "chai@4", "tape@4", "vitest@1"],
};

/** Answers with a folder that holds a `node_modules` for each generation. */
export async function ensureJavaScriptRunners(): Promise<string | undefined> {
  const top = join(cache, "javascript");
  for (const [generation, packages] of Object.entries(generations)) {
    const folder = join(top, generation);
    const done = join(folder, sha256(packages.join()));
    if (existsSync(done)) continue;
    mkdirSync(folder, { recursive: true });
    const options = ["--prefix", folder, "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund"];
    if (!(await succeeds("npm", ["install", ...options, ...packages]))) return undefined;
    // AVA would make this itself, but a sandbox shows linked packages read-only.
    mkdirSync(join(folder, "node_modules/.cache/ava"), { recursive: true });
    writeFileSync(done, "");
  }
  return top;
}
