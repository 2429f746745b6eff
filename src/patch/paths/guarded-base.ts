import type { FileState, Files } from "../change.ts";
import { excerpt } from "../excerpt.ts";
import { checkName, foldersOf, unsafePath } from "./names.ts";

/** The only way this module reads a base: never by an unsafe name, and never through a symlink. */
export class GuardedBase {
  readonly #base: Files;
  readonly #states = new Map<string, FileState | undefined>();

  constructor(base: Files) {
    this.#base = base;
  }

  /** Throws unless a patch may name this path. */
  check(path: string): void {
    checkName(path);
    const obstacle = this.obstacleAbove(path);
    if (obstacle !== undefined && this.#state(obstacle)?.mode === "symlink") {
      throw unsafePath(path, `goes through the symlink ${excerpt(obstacle)}. Name the file by its real path.`);
    }
  }

  read(path: string): FileState | undefined {
    this.check(path);
    return this.lookUp(path);
  }

  /** For a path with a safe name. Nothing exists under a file or a symlink. */
  lookUp(path: string): FileState | undefined {
    return this.obstacleAbove(path) === undefined ? this.#state(path) : undefined;
  }

  /** The file or symlink that stands where the path needs a folder. Works from the top, so no read passes one. */
  obstacleAbove(path: string): string | undefined {
    return foldersOf(path).find((folder) => this.#state(folder) !== undefined);
  }

  #state(path: string): FileState | undefined {
    if (!this.#states.has(path)) this.#states.set(path, this.#base.read(path));
    return this.#states.get(path);
  }
}
