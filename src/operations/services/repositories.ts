import { z } from "zod";
import { SetupError } from "../../support/errors.ts";
import { isUrl, parseAddress } from "../../target/remote/address.ts";
import { isAllowed } from "../../target/remote/allow-list.ts";
import type { Context } from "../operation.ts";
import type { Grant } from "./grant.ts";

export const repoUrlField = z
  .string()
  .min(1)
  .max(2048)
  .describe("A git URL such as https://github.com/owner/repo. Add @BRANCH, @TAG or @COMMIT for another revision.");

/** Refuses before anything is queued or stored. The fetch checks again, and alone decides what may be inspected. */
export function urlWithin({ allowed }: Pick<Grant, "allowed">, text: string, { runsCode = true } = {}): string {
  // Anything else would be opened as a folder, wherever it lies.
  if (!isUrl(text))
    throw new SetupError("usage_error", "repo_url is not a git URL. Give one such as https://github.com/owner/repo.");
  const { url, credentials } = parseAddress(text);
  if (credentials) throw new SetupError("repository_not_allowed", "This server takes no credentials in a URL.");
  if (!runsCode || isAllowed(text, allowed)) return text;
  throw new SetupError(
    "repository_not_allowed",
    `${url} is not on this server's allow-list, so its code is not run. The operator adds it with --allow-repo URL.`,
  );
}

export function withRemotes(context: Context, { allowed, run }: Grant): Context {
  const { maxDownloadBytes, downloadTimeout } = run;
  return { ...context, remotes: { allowed, maxDownloadBytes, downloadTimeout } };
}
