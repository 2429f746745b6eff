import { randomBytes, timingSafeEqual } from "node:crypto";
import { linkSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../support/digest.ts";
import { SetupError } from "../support/errors.ts";
import { readInput } from "../support/json.ts";
import { isFile, stateFolder } from "../support/places.ts";
import { decode } from "../support/text.ts";

const variable = "PATCHWARDEN_TOKEN";

/** The token that HTTP callers must show, and where the operator finds it. It is never a flag: `ps` shows those. */
export function loadToken(file: string | undefined): { token: string; source: string } {
  const inEnvironment = file === undefined ? process.env[variable] : undefined;
  const source = inEnvironment ? variable : (file ?? ownTokenFile());
  const token = (inEnvironment || decode(readInput(source, "the token"))).trim();
  if (/^[!-~]{16,}$/.test(token)) return { token, source };
  throw new SetupError(
    "usage_error",
    `The token in ${source} must be 16 or more ASCII characters with no space. Make one with \`openssl rand -hex 32\`.`,
  );
}

function ownTokenFile(): string {
  const path = join(stateFolder(), "token");
  if (isFile(path)) return path;
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600 });
  try {
    // Of two servers that start together, one wins and both read its token.
    linkSync(draft, path);
  } catch (error) {
    if (!isFile(path)) throw error;
  } finally {
    rmSync(draft);
  }
  return path;
}

export function bearsToken(authorization: string | undefined, token: string): boolean {
  const [, given = ""] = /^Bearer +(\S+)$/i.exec(authorization ?? "") ?? [];
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
}
