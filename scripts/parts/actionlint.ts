import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/support/places.ts";
import { cache, succeeds } from "../setup.ts";

/** conda-forge's build takes two seconds, and compiling it takes about forty. Answers with the program's path. */
export async function ensureActionlint(): Promise<string | undefined> {
  const folder = join(cache, "actionlint");
  const program = join(folder, "bin", "actionlint");
  const go = findProgram("go", ["/usr/local/go/bin"]) ?? "go";
  const isThere =
    existsSync(program) ||
    (await succeeds("micromamba", [
      "create",
      "-y",
      "-p",
      folder,
      "--override-channels",
      "-c",
      "conda-forge",
      "actionlint",
    ])) ||
    (await succeeds("env", [
      `GOBIN=${folder}/bin`,
      go,
      "install",
      "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12",
    ]));
  return isThere ? program : undefined;
}
