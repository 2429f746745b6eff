export type FileMode = "file" | "executable" | "symlink";

export const gitModes: Readonly<Record<FileMode, string>> = { file: "100644", executable: "100755", symlink: "120000" };

/** One file's bytes. A symlink's content is its target. */
export interface FileState {
  readonly content: Buffer;
  readonly mode: FileMode;
}

/** One path before and after. A rename is a deletion and an addition. */
export interface FileChange {
  /** Relative to the project, with `/` between the parts. */
  readonly path: string;
  readonly before: FileState | undefined;
  readonly after: FileState | undefined;
}

/** A project's files at one moment. */
export interface Files {
  /** Every file and symlink that belongs to the project; ignored files are left out. */
  readonly paths: ReadonlySet<string>;
  /** Also reads ignored files. Never follows a final symlink; a folder or a missing path gives `undefined`. */
  read(path: string): FileState | undefined;
}

export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a && b ? a.mode === b.mode && a.content.equals(b.content) : a === b;
}
