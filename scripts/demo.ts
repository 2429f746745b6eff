import { spawnSync } from "node:child_process";
import { ensureProgram, ensurePytest } from "./setup.ts";

await ensureProgram("git", "git");
// Without it the bundled examples run directly, and say so.
await ensureProgram("bwrap", "bubblewrap");
await ensurePytest();
process.exitCode =
  spawnSync(process.execPath, ["dist/cli/main.js", "demo", ...process.argv.slice(2)], { stdio: "inherit" }).status ?? 1;
