import { type Dirent, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "../support/errors.ts";
import { listFolder } from "../support/places.ts";
import { mebibyte } from "../support/units.ts";
import { isSecretFile, isSecretFolder, isTestFixture } from "./secrets.ts";

const mostFiles = 1_000_000;
const largestKeyFileBytes = mebibyte;

export const historyFolders: readonly string[] = [".git", ".hg", ".svn", ".jj"];

/** What tools cache is no part of a project, even of one that commits it. */
export const cacheFolders: readonly string[] = [
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".hypothesis",
  ".tox",
  ".nox",
];

/** What one walk over a folder finds, ignored files included. All paths are relative to the folder. */
export interface Survey {
  /** Files and symlinks, less those that were installed or cached. */
  readonly files: string[];
  /** History, and caches that name tests. */
  readonly records: string[];
  readonly secrets: string[];
  readonly virtualenvs: string[];
  readonly nodeModules: string[];
}

/** `trackedFolders` hold committed files. Those are the project's own, even where they look like installed ones. */
export function surveyFolder(top: string, trackedFolders: ReadonlySet<string> = new Set()): Survey {
  const survey: Survey = { files: [], records: [], secrets: [], virtualenvs: [], nodeModules: [] };

  const visit = (folder: string): void => {
    const entries = listFolder(join(top, folder));
    if (folder !== "" && entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta")) {
      survey.virtualenvs.push(folder);
      if (!trackedFolders.has(folder)) return void survey.secrets.push(...secretsAmong(folder, entries));
    }
    for (const entry of entries) {
      const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
      if ([...historyFolders, ".pytest_cache"].includes(entry.name)) survey.records.push(path);
      else if (entry.name === "node_modules") {
        survey.nodeModules.push(path);
        if (entry.isDirectory() && trackedFolders.has(path)) visit(path);
      } else if (!entry.isDirectory()) visitFile(path, entry);
      else if (isSecretFolder(entry.name) && !isTestFixture(path, trackedFolders.has(path))) survey.secrets.push(path);
      else if (!cacheFolders.includes(entry.name)) visit(path);
    }
  };

  const visitFile = (path: string, entry: Dirent): void => {
    // A socket or a pipe would be a line to a program on the host.
    if (!entry.isFile() && !entry.isSymbolicLink()) return void survey.records.push(path);
    if (survey.files.push(path) > mostFiles) {
      throw new SetupError("input_too_large", `${top} holds over ${mostFiles} files. Name the project's own folder.`);
    }
    if (holdsSecret(join(top, path))) survey.secrets.push(path);
  };

  const secretsAmong = (folder: string, entries: readonly Dirent[]): string[] =>
    entries.filter(({ name }) => holdsSecret(join(top, folder, name))).map(({ name }) => join(folder, name));

  visit("");
  return survey;
}

export function holdsSecret(path: string): boolean {
  try {
    return isSecretFile(path, () => {
      const stat = lstatSync(path);
      return stat.isFile() && stat.size <= largestKeyFileBytes ? readFileSync(path, "latin1") : "";
    });
  } catch {
    // It has the name of a key, and is locked away like one.
    return true;
  }
}
