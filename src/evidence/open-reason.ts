interface Stated {
  readonly code: string;
  readonly message: string;
  readonly file?: string;
}

/** A reason as an agent may read it. The referee names no sealed test, but it does name a sealed file that a patch touches. */
export function openReason<Given extends Stated>(
  reason: Given,
  isSealed: (path: string | undefined) => boolean,
): Given | { code: Given["code"]; message: string } {
  const { code, file } = reason;
  if (code === "internal_error") return { code, message: "patchwarden itself failed; please report this." };
  return isSealed(file) ? { code, message: "The patch changes a file that is not open to patches." } : reason;
}
