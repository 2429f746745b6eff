import { z } from "zod";
import { variablesSet } from "../proposers/redact.ts";
import { SetupError } from "../support/errors.ts";

export interface Token {
  readonly variable: string;
  readonly value: string;
}

export const repositoryName = z.string().regex(/^\w[\w-]*\/(?!\.\.?$)[\w.-]+$/, "give it as OWNER/NAME");

export const commitId = z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/, "give a commit's id in full");

export const refName = z
  .string()
  .regex(/^(?![-/])(?!.*(\.\.|@\{))[^\s\p{Cc}~^:?*[\\]+$/u, "give a branch's or a tag's name");

/** The token goes to this address, so it is never taken from a repository's own settings. */
export const apiUrl = z
  .string()
  .refine(isSafeForToken, "give an https URL with no credentials or query, such as https://HOST/api/v3")
  .transform((url) => url.replace(/\/+$/, ""))
  .prefault(() => process.env.GITHUB_API_URL || "https://api.github.com");

function isSafeForToken(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password, search, hash } = new URL(text);
  const isLoopback = ["127.0.0.1", "[::1]", "localhost"].includes(hostname);
  return (protocol === "https:" || (protocol === "http:" && isLoopback)) && !(username || password || search || hash);
}

/** From the first of these variables that is set. No flag takes a token, since others can read a command line. */
export function tokenIn(variables: readonly string[], rights: string): Token {
  const [[variable, value] = []] = Object.entries(variablesSet(variables));
  if (!variable || !value)
    throw new SetupError("usage_error", `Set ${variables.join(" or ")} to a GitHub token that has ${rights}.`);
  if (/^[!-~]+$/.test(value)) return { variable, value };
  throw new SetupError("usage_error", `${variable} has a space or an odd character. Set it to the token alone.`);
}

export function keepFromSandboxes(token: Token, passEnv: readonly string[] = []): void {
  const holder = passEnv.find((name) => process.env[name]?.includes(token.value));
  if (holder)
    throw new SetupError("usage_error", `--pass-env ${holder} would put the GitHub token in a sandbox. Leave it out.`);
}
