import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { rustToolchain } from "../../src/environment/rust.ts";
import { findProgram } from "../../src/support/places.ts";
import { Snapshot } from "../../src/target/snapshot.ts";
import { cache, ensureProgram, succeeds } from "../setup.ts";

/** One real run leaves the standard library's build where `test/support/seeds.ts` finds it. */
export async function ensureGo(): Promise<boolean> {
  if (!findProgram("go", ["/usr/local/go/bin"]) && !(await ensureProgram("go", "golang-go"))) return false;
  const [state, project] = [join(cache, "compiled"), mkdtempSync(join(tmpdir(), "pw-seed-"))];
  writeFileSync(join(project, "go.mod"), "module a\n");
  writeFileSync(join(project, "a_test.go"), 'package a\n\nimport "testing"\n\nfunc TestA(*testing.T) {}\n');
  const isGreen = await succeeds("env", [
    `XDG_STATE_HOME=${state}`,
    process.execPath,
    "dist/cli/main.js",
    "check",
    project,
  ]);
  rmSync(project, { recursive: true });
  return isGreen;
}

/** Debian's own Rust is too old, so this takes the machine's or none. */
export async function ensureCargo(): Promise<boolean> {
  return rustToolchain(new Snapshot({ paths: new Set(), read: () => undefined })) !== undefined;
}
