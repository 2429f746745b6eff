import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "../support/errors.ts";
import { readState } from "./disk.ts";
import { isSecretFile, isSecretFolder } from "./secrets.ts";

export const mostFiles = 1_000_000;

/** Folders of what tools install or cache. They are no part of a project unless it commits them. */
export const generatedFolders: readonly string[] = [
  "node_modules",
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
  /** Files and symlinks outside the dependency folders. */
  readonly files: string[];
  /** History, and caches that name tests. */
  readonly records: string[];
  readonly secrets: string[];
  readonly virtualenvs: string[];
  readonly nodeModules: string[];
}

export function surveyFolder(top: string): Survey {
  const survey: Survey = { files: [], records: [], secrets: [], virtualenvs: [], nodeModules: [] };

  const visit = (folder: string): void => {
    const entries = listFolder(join(top, folder));
    if (folder !== "" && entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta")) {
      survey.virtualenvs.push(folder);
      return;
    }
    for (const entry of entries) {
      const path = folder === "" ? entry.name : `${folder}/${entry.name}`;
      if ([".git", ".hg", ".svn", ".jj", ".pytest_cache"].includes(entry.name)) survey.records.push(path);
      else if (entry.name === "node_modules") survey.nodeModules.push(path);
      else if (!entry.isDirectory()) visitFile(path, entry);
      else if (isSecretFolder(entry.name)) survey.secrets.push(path);
      else if (!generatedFolders.includes(entry.name)) visit(path);
    }
  };

  const visitFile = (path: string, entry: Dirent): void => {
    // A socket or a pipe would be a line to a program on the host.
    if (!entry.isFile() && !entry.isSymbolicLink()) return void survey.records.push(path);
    if (survey.files.push(path) > mostFiles) {
      throw new SetupError("input_too_large", `${top} holds over ${mostFiles} files. Name the project's own folder.`);
    }
    if (isSecretFile(path, () => readState(join(top, path)))) survey.secrets.push(path);
  };

  visit("");
  return survey;
}

/** What we may not list, a test may not list either: a database's volume, say. */
function listFolder(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return [];
  }
}
