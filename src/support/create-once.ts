import { existsSync, linkSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { abandonedIn, ownedName } from "./owner.ts";

/** Whole or not at all, and of two first runs at once only one wins. */
export function createOnce(path: string, mode: number, content: () => string | Buffer): void {
  const [folder, prefix] = [dirname(path), `${basename(path)}.draft-`];
  for (const draft of abandonedIn(folder, prefix)) rmSync(draft, { force: true });
  if (existsSync(path)) return;
  const draft = join(folder, ownedName(prefix));
  try {
    writeFileSync(draft, content(), { mode, flush: true });
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
