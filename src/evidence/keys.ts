import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomUUID } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../support/digest.ts";
import { SetupError } from "../support/errors.ts";
import { readInput } from "../support/json.ts";
import { stateFolder } from "../support/places.ts";
import { decode } from "../support/text.ts";

export function publicKeyPath(): string {
  return join(stateFolder(), "keys", "signing.pub");
}

/** The user's Ed25519 key, made on first use. */
export function signingKey(): KeyObject {
  const folder = join(stateFolder(), "keys");
  const path = join(folder, "signing.key");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  createOnce(path, 0o600, () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
  const key = createPrivateKey(readFileSync(path));
  createOnce(publicKeyPath(), 0o644, () => createPublicKey(key).export({ type: "spki", format: "pem" }));
  return key;
}

export function readPublicKey(path: string): KeyObject {
  const pem = decode(readInput(path, "the trusted public key (--key)"));
  try {
    const key = createPublicKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // The message below says what is wanted better than OpenSSL's.
  }
  throw new SetupError(
    "usage_error",
    `${path} is not an Ed25519 public key in PEM form. Ask the signer for their signing.pub.`,
  );
}

export function keyIdOf(key: KeyObject): string {
  return sha256((key.type === "public" ? key : createPublicKey(key)).export({ type: "spki", format: "der" }));
}

/** Whole or not at all, and of two first runs at once only one wins. */
function createOnce(path: string, mode: number, content: () => string | Buffer): void {
  if (existsSync(path)) return;
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, content(), { mode, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}
