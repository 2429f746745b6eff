import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { createOnce } from "../support/create-once.ts";
import { sha256 } from "../support/digest.ts";
import { messageOf, SetupError } from "../support/errors.ts";
import { stateFolder } from "../support/places.ts";
import { stateStore, troubleWith } from "../support/storage.ts";
import { readUserText } from "../support/user-file.ts";

export const publicKeyName = "signing.pub";

export function publicKeyPath(): string {
  return join(stateFolder(), "keys", publicKeyName);
}

/** The user's Ed25519 key, made on first use. */
export function signingKey(): KeyObject {
  const path = join(stateFolder(), "keys", "signing.key");
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    createOnce(path, 0o600, () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
    if (statSync(path).mode & 0o077) throw new Error("others have access to it; run `chmod 600` on it, or delete it");
    const key = createPrivateKey(readFileSync(path));
    publish(key);
    return key;
  } catch (error) {
    const trouble = troubleWith(stateStore(), error) ?? `${messageOf(error)}. XDG_STATE_HOME says where it is kept`;
    throw new Error(`The signing key ${path} cannot be used: ${trouble}.`);
  }
}

/** The public half of a key that was replaced is kept, since older receipts need it. */
function publish(key: KeyObject): void {
  const path = publicKeyPath();
  const publishedId = existsSync(path) && keyIdOf(readPublicKey(path));
  if (publishedId && publishedId !== keyIdOf(key))
    renameSync(path, join(dirname(path), `retired-${publishedId.slice(0, 16)}.pub`));
  createOnce(path, 0o644, () => createPublicKey(key).export({ type: "spki", format: "pem" }));
}

export function readPublicKey(path: string): KeyObject {
  const pem = readUserText(path, "the trusted public key (--key)");
  try {
    const key = createPublicKey(
      pem
        .split(/[\r\n]+/)
        .map((line) => line.trim())
        .join("\n"),
    );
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
