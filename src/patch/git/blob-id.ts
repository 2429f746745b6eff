import { createHash } from "node:crypto";

/** The name under which git stores this content. */
export function blobId(content: Buffer, algorithm: "sha1" | "sha256"): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest("hex");
}
