export type PatchErrorCode = "malformed_patch" | "patch_does_not_apply" | "unsafe_path" | "duplicate_path";

/** The patch's own fault: it rejects that candidate, and the run goes on. */
export class PatchError extends Error {
  override readonly name = "PatchError";
  readonly code: PatchErrorCode;
  readonly file: string | undefined;

  constructor(code: PatchErrorCode, message: string, file?: string) {
    super(message);
    this.code = code;
    this.file = file;
  }
}
