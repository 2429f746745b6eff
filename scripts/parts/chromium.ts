import { findProgram } from "../../src/support/places.ts";
import { installSystemPackage } from "../setup.ts";

/** Answers with the browser's path. */
export async function ensureChromium(): Promise<string | undefined> {
  const find = (): string | undefined => findProgram("chromium") ?? findProgram("chromium-browser");
  // What it recommends is a desktop's worth of packages.
  if (!find()) await installSystemPackage("chromium", ["--no-install-recommends"]);
  return find();
}
