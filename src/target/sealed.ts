import { existsSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { FileChange, FileState } from "../patch/change.ts";
import { SetupError } from "../support/errors.ts";
import { isWithin, realPath } from "../support/places.ts";
import { readState } from "./disk.ts";
import type { Snapshot } from "./snapshot.ts";
import { surveyFolder } from "./survey.ts";
import type { Target } from "./target.ts";

/** Tests that only a separate run gets to see. */
export interface Sealed {
  /** Where they are on this machine. */
  readonly source: string;
  /** Their place in the project, if they live there. It is withheld from every other run. */
  readonly inside: string | undefined;
  readonly isSingleFile: boolean;
  /** To lay over the project. */
  readonly files: readonly Pick<FileChange, "path" | "after">[];
}

/** A path that the user gave, looked for from the current folder and then from the project's. */
export function locate(path: string, target: Target, option: string): string {
  const found = [resolve(path), resolve(target.folder, path)].find((place) => existsSync(place));
  if (found) return realPath(found);
  throw new SetupError("usage_error", `${option} names ${path}, which does not exist. Check the path.`);
}

export function loadSealed(path: string, target: Target, base: Snapshot): Sealed {
  const source = locate(path, target, "--sealed");
  if (isWithin(target.folder, source)) {
    throw new SetupError("usage_error", `--sealed ${path} holds the whole project. Name the sealed tests alone.`);
  }
  const inside = isWithin(source, target.folder) ? relative(target.folder, source) : undefined;
  const isSingleFile = statSync(source).isFile();
  const files = new Map<string, FileState | undefined>();
  if (isSingleFile) files.set(inside ?? basename(source), readState(source));
  else
    for (const file of surveyFolder(source).files) files.set(join(inside ?? "", file), readState(join(source, file)));
  // The base's version does the judging, whatever the working tree has done to it since.
  for (const file of inside ? base.paths : []) if (inside && isWithin(file, inside)) files.set(file, base.read(file));
  if (files.size === 0)
    throw new SetupError("no_tests_found", `--sealed ${path} is an empty folder. Put the tests in it.`);
  return { source, inside, isSingleFile, files: [...files].map(([file, after]) => ({ path: file, after })) };
}
