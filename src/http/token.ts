import { randomBytes, timingSafeEqual } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createOnce } from "../support/create-once.ts";
import { sha256 } from "../support/digest.ts";
import { SetupError } from "../support/errors.ts";
import { stateFolder } from "../support/places.ts";
import { readUserText } from "../support/user-file.ts";

export const tokenForm = /^[!-~]{16,}$/;
const variable = "PATCHWARDEN_TOKEN";

/** The token that callers must show, and where the operator finds it. It is never a flag: `ps` shows those. */
export function loadToken(file: string | undefined): { token: string; source: string } {
  const inEnvironment = file === undefined ? process.env[variable] : undefined;
  const source = inEnvironment ? variable : (file ?? ownTokenFile());
  const token = (inEnvironment || readUserText(source, "the token")).trim();
  if (tokenForm.test(token)) return { token, source };
  throw new SetupError(
    "usage_error",
    `The token in ${source} must be 16 or more ASCII characters with no space. Make one with \`openssl rand -hex 32\`.`,
  );
}

function ownTokenFile(): string {
  const path = join(stateFolder(), "token");
  mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
  createOnce(path, 0o600, () => `${randomBytes(32).toString("hex")}\n`);
  return path;
}

export function bearsToken(authorization: string | undefined, token: string): boolean {
  const [, given = ""] = /^Bearer +(\S+)$/i.exec(authorization ?? "") ?? [];
  return timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(token)));
}
