export type Ecosystem = "python" | "node" | "go" | "cargo" | "maven";

/** One package, as one file asks for it. */
export interface Declared {
  readonly ecosystem: Ecosystem;
  /** As the ecosystem compares names. A whole index or repository is named `*`. */
  readonly name: string;
  /** The version or range as written; empty where any will do. */
  readonly version: string;
  /** Where it comes from, less its version; absent for the user's own registry. */
  readonly source?: string;
  /** Such as `test`, `devDependencies` or `build`; absent for what the project needs in order to run. */
  readonly group?: string;
  readonly file: string;
  /** Set where a lockfile names it, so that it may be another package's dependency. */
  readonly locked?: true;
}

export interface LanguageVersion {
  readonly ecosystem: Ecosystem;
  readonly version: string;
  readonly file: string;
}

export type Package = Omit<Declared, "ecosystem" | "file">;

/** The text of one of the project's files; empty where there is none. */
export type ReadText = (path: string) => string;

/** Reads one kind of file. It runs nothing, and finds nothing in a file that is not well formed. */
export interface ManifestReader {
  readonly ecosystem: Ecosystem;
  readonly paths: RegExp;
  packages?(text: string, path: string, read: ReadText): Package[];
  language?(text: string): unknown;
}
