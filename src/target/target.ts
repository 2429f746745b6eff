import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Layer } from "../sandbox/sandbox.ts";
import { once } from "../support/collections.ts";
import { sha256 } from "../support/digest.ts";
import { SetupError } from "../support/errors.ts";
import { foldersAbove, holdsHome, isWithin, realPath } from "../support/places.ts";
import type { Scratch } from "../support/scratch.ts";
import { readState } from "./disk.ts";
import { countsBelow, foldersEmptiedBy } from "./emptied.ts";
import { Fingerprint, hashOfState } from "./fingerprint.ts";
import { copiesOfForeignFiles } from "./foreign.ts";
import type { Origin } from "./origin.ts";
import { findRepository, type Repository } from "./repository.ts";
import { isTestFixture } from "./secrets.ts";
import { Snapshot } from "./snapshot.ts";
import { cacheFolders, type Survey, surveyFolder } from "./survey.ts";

/** The user's project, pinned as it stood when the run began. */
export class Target {
  readonly folder: string;
  /** Set where the project was given as a URL. `folder` is then a checkout of ours. */
  readonly origin: Origin | undefined;
  /** Whether it came from a URL or an upload, so that nothing in it may point at this machine. */
  readonly isStrangers: boolean;
  readonly repository: Repository;
  readonly commit: string | undefined;
  /** The working tree less its secret files. */
  readonly workingTree: Snapshot;
  /** Of the repository's top. */
  readonly survey: Survey;
  /** Folders that hold a file known to git, from the repository's top. */
  readonly trackedFolders: ReadonlySet<string>;
  /** From the repository's top. */
  readonly hiddenSecrets: readonly string[];
  readonly #hidden: ReadonlySet<string>;
  readonly #fingerprint: Fingerprint;
  readonly #foreignCopies = once(() => copiesOfForeignFiles(this.folder, this.workingTree));
  /** Ignored files and installed packages keep a folder too. */
  readonly #counts = once(() =>
    countsBelow([this.survey.files, this.survey.virtualenvs, this.survey.nodeModules].flat()),
  );

  constructor(path: string, scratch: Scratch, origin?: Origin, isStrangers = origin !== undefined) {
    this.origin = origin;
    this.isStrangers = isStrangers;
    this.folder = projectFolder(path, scratch);
    this.repository = findRepository(this.folder, scratch);
    const { git, top, isGit } = this.repository;
    this.commit = git.commitOf("HEAD");
    const tracked = new Set(git.entries(["ls-files", "-z", "--recurse-submodules", "--full-name", ":/"]));
    this.trackedFolders = new Set([...tracked].flatMap(foldersAbove));
    this.survey = surveyFolder(top, this.trackedFolders);
    const isFixture = (file: string): boolean => isTestFixture(file, isGit ? tracked.has(file) : undefined);
    this.hiddenSecrets = this.survey.secrets.filter((file) => !isFixture(file));
    this.#hidden = new Set([...this.survey.records, ...this.hiddenSecrets]);
    const paths = this.#projectFiles(this.survey);
    this.#fingerprint = new Fingerprint(this.folder, paths);
    this.workingTree = new Snapshot({
      paths: new Set(paths.filter((file) => !this.isHidden(file))),
      // A hunk that does not fit is answered with the line that is there, and a proposer reads that answer.
      read: (file) => (this.isHidden(file) ? undefined : readState(join(this.folder, file))),
    });
  }

  /** What the user knows the project as. */
  get name(): string {
    return this.origin ? `${this.origin.url}@${this.origin.commit}` : this.folder;
  }

  get digest(): string {
    return this.#fingerprint.digest;
  }

  /** Equal for equal content, whether that lies on disk or in the snapshot's layer. */
  digestOf(files: Snapshot): string {
    const hashOf = (path: string): string | undefined => {
      const state = files.layer.get(path);
      return state ? hashOfState(state) : this.#fingerprint.hashOf(path);
    };
    return sha256(
      [...files.paths]
        .sort()
        .map((path) => `${hashOf(path)} ${path}`)
        .join("\0"),
    );
  }

  /** The files that a sandbox shows beside the project's own, such as ignored ones. From the repository's top. */
  get otherFiles(): string[] {
    const { prefix } = this.repository;
    return this.survey.files.filter(
      (path) => !path.startsWith(prefix) || !this.workingTree.has(path.slice(prefix.length)),
    );
  }

  /** Looks at the folder again. */
  recheck(): { digest: string; changed: string[] } {
    try {
      const paths = this.#projectFiles(surveyFolder(this.repository.top, this.trackedFolders));
      const now = new Fingerprint(this.folder, paths, this.#fingerprint);
      return { digest: now.digest, changed: now.differences(this.#fingerprint) };
    } catch {
      // It could be read when it was pinned, so it has changed: the folder or its repository is gone, say.
      return { digest: new Fingerprint(this.folder, []).digest, changed: [this.folder] };
    }
  }

  /** Whether no sandbox and no proposer may see this path of the project. */
  isHidden(path: string): boolean {
    const fromTop = this.repository.prefix + path;
    return [fromTop, ...foldersAbove(fromTop)].some((part) => this.#hidden.has(part));
  }

  /** Whether the path lies among installed packages or caches, and not in the project's own files. */
  isGenerated(path: string): boolean {
    if (path.split("/").some((part) => cacheFolders.includes(part))) return true;
    const fromTop = this.repository.prefix + path;
    const isInstalled = (folder: string): boolean =>
      basename(folder) === "node_modules" || this.survey.virtualenvs.includes(folder);
    return [fromTop, ...foldersAbove(fromTop)].some((part) => isInstalled(part) && !this.trackedFolders.has(part));
  }

  /** Those of these paths that the project's ignore rules cover. */
  ignoredAmong(paths: readonly string[]): Set<string> {
    // Git gives no answer at all if one path lies beyond a symlink, or in a submodule that the index knows.
    const isLink = (folder: string): boolean => readState(join(this.folder, folder))?.mode === "symlink";
    const askable = paths.filter((path) => !foldersAbove(path).some(isLink));
    const input = askable.map((path) => `./${path}\0`).join("");
    const answer = this.repository.git.ask(["check-ignore", "--no-index", "-z", "--stdin"], input) ?? "";
    return new Set(
      answer
        .split("\0")
        .slice(0, -1)
        .map((path) => path.slice("./".length)),
    );
  }

  /** What a sandbox lays over the repository's top to show `files`. */
  layerFor(files: Snapshot): Layer {
    const { prefix, top } = this.repository;
    const layer = new Map([...files.layer].map(([path, state]) => [prefix + path, state]));
    // Bytecode would outlive a changed or withheld source file, and could be run or read in its place.
    const caches = new Set([...layer.keys()].map((path) => join(dirname(path), "__pycache__")));
    const staleCaches = [...caches].filter((path) => existsSync(join(top, path)));
    const isCovered = (path: string): boolean => [path, ...foldersAbove(path)].some((part) => layer.has(part));
    const removable = foldersEmptiedBy(layer, this.#counts).filter((folder) => folder.startsWith(prefix));
    for (const path of [...this.#hidden, ...staleCaches, ...removable]) layer.set(path, undefined);
    for (const [path, copy] of this.#foreignCopies()) if (!isCovered(prefix + path)) layer.set(prefix + path, copy);
    return layer;
  }

  /** What the walk found, less what git ignores. Going by the walk takes in submodules and nested repositories. */
  #projectFiles(survey: Survey): string[] {
    const { git, prefix } = this.repository;
    const listed = new Set(git.entries(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
    const isListed = (path: string): boolean =>
      listed.has(path) || foldersAbove(path).some((folder) => listed.has(folder) || listed.has(`${folder}/`));
    const inProject = survey.files.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    return inProject.filter((path) => isListed(path) && basename(path) !== ".DS_Store");
  }
}

function projectFolder(path: string, scratch: Scratch): string {
  const folder = realPath(path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SetupError("target_unusable", `${path} is not a folder. Name the project's folder on this machine.`);
  }
  if (holdsHome(folder) || isWithin(scratch.path, folder)) {
    throw new SetupError(
      "target_unusable",
      `${folder} holds your home or temporary folder. Name the project's own folder.`,
    );
  }
  return folder;
}
