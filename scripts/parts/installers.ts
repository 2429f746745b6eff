import { existsSync } from "node:fs";
import { join } from "node:path";
import { cache, ensureVirtualenv, succeeds } from "../setup.ts";

/** uv, and in `served/` the real packages that the tests' own registries offer beside their made ones. */
export async function ensureInstallers(): Promise<string | undefined> {
  const folder = join(cache, "installers");
  const served = join(folder, "served");
  if (existsSync(join(served, "yarn-1.22.22.tgz"))) return folder;
  const python = await ensureVirtualenv("installers", ["uv"]);
  const isReady =
    python &&
    (await succeeds(python, ["-m", "pip", "download", "--only-binary=:all:", "--dest", served, "pytest>=7,<8"])) &&
    (await succeeds("npm", ["pack", "pnpm@10", "yarn@1.22.22"], { cwd: served }));
  return isReady ? folder : undefined;
}
