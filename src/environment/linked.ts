import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { unique } from "../support/collections.ts";
import { holdsHome, isWithin, realPath } from "../support/places.ts";
import { surveyFolder } from "../target/survey.ts";
import type { Target } from "../target/target.ts";
import type { Toolchain } from "./environment.ts";

/**
 * Packages that an environment uses from their own folders elsewhere: editable installs and `npm link`.
 * The project's files say where those are, so only a folder that plainly is a package is shown.
 */
export function linkedPackages(
  folders: readonly string[],
  manifests: readonly string[],
  target: Target,
): Pick<Toolchain, "readable" | "concealed"> {
  const isPackage = (folder: string): boolean =>
    !holdsHome(folder) && manifests.some((name) => existsSync(join(folder, name)));
  const outside = unique(folders.map(realPath)).filter((folder) => !isWithin(folder, target.repository.top));
  // What is named may itself be a package's `.git` or `.env`, so the secrets are those of the whole package.
  const packageOf = (folder: string): string[] => [folder, dirname(folder)].filter(isPackage).slice(0, 1);
  const concealed = unique(outside.flatMap(packageOf)).flatMap((folder) => {
    const { records, secrets } = surveyFolder(folder);
    return [...records, ...secrets].map((path) => join(folder, path));
  });
  return { readable: outside.filter((folder) => packageOf(folder).length > 0), concealed };
}
