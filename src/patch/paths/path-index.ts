import { rememberedWeakly } from "../../support/collections.ts";
import { fold, foldersOf } from "./names.ts";

/** Answers questions about the folders and spellings in a set of file paths without scanning it. */
export class PathIndex {
  readonly #files: ReadonlySet<string>;
  readonly #filesUnder = new Map<string, number>();
  readonly #spellings = new Map<string, string[]>();

  constructor(files: ReadonlySet<string>) {
    this.#files = files;
    for (const file of files) {
      this.#addSpelling(file);
      for (const folder of foldersOf(file)) {
        const count = this.filesUnder(folder);
        if (count === 0) this.#addSpelling(folder);
        this.#filesUnder.set(folder, count + 1);
      }
    }
  }

  filesUnder(folder: string): number {
    return this.#filesUnder.get(folder) ?? 0;
  }

  /** How many files have this path or lie under it. */
  filesAt(path: string): number {
    return this.filesUnder(path) + (this.#files.has(path) ? 1 : 0);
  }

  /** The files and folders whose paths differ from this one only by case or Unicode form. */
  aliasesOf(path: string): string[] {
    return this.#spellings.get(fold(path))?.filter((spelling) => spelling !== path) ?? [];
  }

  #addSpelling(path: string): void {
    const key = fold(path);
    const known = this.#spellings.get(key);
    if (known) known.push(path);
    else this.#spellings.set(key, [path]);
  }
}

/** Built once for each base, however many candidates are checked against it. */
export const indexOf = rememberedWeakly((files: ReadonlySet<string>): PathIndex => new PathIndex(files));
