import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../../support/places.ts";
import type { RenderSingleFile, RunPage } from "./schema.ts";

const built = join(packageRoot, "dist", "single-file");

/** The view of one run as a whole document, with no script and nothing to fetch. */
export async function htmlOf(run: RunPage): Promise<string> {
  // Built from `web/`, by the components that the server's page has.
  const { render }: { render: RenderSingleFile } = await import(pathToFileURL(join(built, "render.js")).href);
  const style = readFileSync(join(built, "style.css"), "utf8");
  const hash = createHash("sha256").update(style).digest("base64");
  return render(run, { style, policy: `default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'` });
}
