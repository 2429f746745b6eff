import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";

const shelf = join(import.meta.dirname, "../../.cache/compiled/patchwarden/builds");

/** Lends a test file's state folder the builds that `npm test` made, so that Go's standard library is compiled once. */
export function shareSeeds(state) {
  if (!existsSync(shelf)) return;
  mkdirSync(join(state, "patchwarden/builds"), { recursive: true, mode: 0o700 });
  for (const name of readdirSync(shelf)) symlinkSync(join(shelf, name), join(state, "patchwarden/builds", name));
}
