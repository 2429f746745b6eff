import { createHash, hash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { mebibyte } from "./units.ts";

export function sha256(data: string | Buffer): string {
  return hash("sha256", data);
}

const chunk = Buffer.allocUnsafe(mebibyte);

export function sha256OfFile(path: string): string {
  const hash = createHash("sha256");
  const file = openSync(path, "r");
  try {
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}
