import { existsSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parts } from "./parts.ts";

/** Gives a project the runners that `npm test` has installed, as its `node_modules`. */
export function linkRunners(project, generation = "newest") {
  symlinkSync(realpathSync(join(parts.javascript, generation, "node_modules")), join(project, "node_modules"));
}

export function needsRunners(project) {
  const manifest = join(project, "package.json");
  return existsSync(manifest) && /"(jest|vitest|mocha)":/.test(readFileSync(manifest, "utf8"));
}
