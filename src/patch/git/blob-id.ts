import { createHash } from "node:crypto";

/** The name under which git stores this content. */
export function blobId(content: Buffer, algorithm: "sha1" | "sha256"): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest("hex");
}

/** A shortened id does not show which of git's two hashes made it. */
export function hasBlobId(content: Buffer, id: string | undefined): boolean {
  return id !== undefined && (blobId(content, "sha1").startsWith(id) || blobId(content, "sha256").startsWith(id));
}
