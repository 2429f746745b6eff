import type { FileChange, FileState, Files } from "../patch/change.ts";
import type { Layer } from "../sandbox/sandbox.ts";
import { foldersAbove, isWithin } from "../support/places.ts";
import { decode } from "../support/text.ts";

/** The project's folder with changes laid over it. Nothing is copied, and nothing is written. */
export class Snapshot implements Files {
  readonly layer: Layer;
  readonly #disk: Files;
  #paths: ReadonlySet<string> | undefined;

  constructor(disk: Files, layer: Layer = new Map()) {
    this.#disk = disk;
    this.layer = layer;
  }

  get paths(): ReadonlySet<string> {
    if (this.layer.size === 0) return this.#disk.paths;
    this.#paths ??= new Set([
      ...[...this.#disk.paths].filter((path) => !this.#isCovered(path)),
      ...[...this.layer].filter(([, state]) => state).map(([path]) => path),
    ]);
    return this.#paths;
  }

  /** As `paths.has`, without listing the whole project. */
  has(path: string): boolean {
    return this.#isCovered(path) ? this.layer.get(path) !== undefined : this.#disk.paths.has(path);
  }

  read(path: string): FileState | undefined {
    return this.#isCovered(path) ? this.layer.get(path) : this.#disk.read(path);
  }

  text(path: string): string {
    return textOf(this.read(path));
  }

  with(changes: readonly Pick<FileChange, "path" | "after">[]): Snapshot {
    if (changes.length === 0) return this;
    const layer = new Map(this.layer);
    for (const { path, after } of changes) layer.set(path, after);
    return new Snapshot(this.#disk, layer);
  }

  /** Less one file, or one whole folder. */
  without(path: string): Snapshot {
    const rest = [...this.layer].filter(([other]) => !isWithin(other, path));
    return new Snapshot(this.#disk, new Map([...rest, [path, undefined]]));
  }

  /** The paths that were laid over `earlier` to make this snapshot. */
  changedSince(earlier: Snapshot): string[] {
    const isNew = ([path, state]: [string, FileState | undefined]): boolean =>
      !earlier.layer.has(path) || earlier.layer.get(path) !== state;
    return [...this.layer].filter(isNew).map(([path]) => path);
  }

  #isCovered(path: string): boolean {
    return this.layer.size > 0 && [path, ...foldersAbove(path)].some((part) => this.layer.has(part));
  }
}

export function textOf(state: FileState | undefined): string {
  return state ? decode(state.content) : "";
}

export function withText(state: FileState | undefined, text: string): FileState {
  return { mode: state?.mode ?? "file", content: Buffer.from(text) };
}
