import { relative } from "node:path";
import { messageOf, SetupError } from "../support/errors.ts";
import { isWithin, realPath } from "../support/places.ts";
import type { Scratch } from "../support/scratch.ts";
import { undoInterruptedApply } from "../target/apply.ts";
import { omissionsOf } from "../target/omissions.ts";
import { isUrl, parseAddress, withRef } from "../target/remote/address.ts";
import type { DownloadLimits } from "../target/remote/transfer.ts";
import { Target } from "../target/target.ts";
import type { Context } from "./operation.ts";

interface Whereabouts extends DownloadLimits {
  readonly repo: string;
  readonly base?: string;
  readonly apply?: boolean;
  readonly maxWallSeconds?: number;
}

export interface Opened {
  /** Either this or `failure` is set. */
  readonly target?: Target;
  readonly failure?: unknown;
  readonly notes: readonly string[];
  /** Call it once the target is no longer needed. */
  readonly release?: () => void;
}

/**
 * Opens a folder or fetches a URL. It throws only for a malformed option:
 * a target that cannot be opened still gets its record.
 */
export async function openTarget(
  options: Whereabouts,
  context: Context,
  scratch: Scratch,
  { runsCode = true } = {},
): Promise<Opened> {
  const { repo, base, maxWallSeconds, maxDownloadBytes, downloadTimeout } = options;
  const address = isUrl(repo) ? parseAddress(repo) : undefined;
  if (address && options.apply) {
    throw new SetupError(
      "usage_error",
      "--apply needs a folder, and this is a URL. Leave it out, and apply the run's repair.patch in your own clone.",
    );
  }
  let release: Opened["release"];
  try {
    if (!address) {
      const undid = runsCode && undoInterruptedApply(repo);
      const note = "An earlier --apply was interrupted, so the files that it had written were put back.";
      const target = new Target(repo, scratch, undefined, context.isUpload);
      return { target, notes: [...(undid ? [note] : []), ...omissionsOf(target)] };
    }
    context.onEvent?.({ type: "fetching", url: withRef(address.url, address.ref) });
    const { fetchRepository } = await import("../target/remote/fetch.ts");
    const fetched = await fetchRepository(address, {
      ...{ base, runsCode, maxDownloadBytes, restriction: context.remotes, signal: context.signal },
      downloadTimeout: Math.min(downloadTimeout, maxWallSeconds ?? downloadTimeout),
    });
    release = fetched.release;
    const target = new Target(fetched.folder, scratch, fetched.origin);
    return { target, release, notes: omissionsOf(target) };
  } catch (error) {
    const isUnreadable = !address && (error as NodeJS.ErrnoException).code === "EACCES";
    const failure = isUnreadable
      ? new SetupError("target_unusable", `${messageOf(error)}. Make the file readable, or have git ignore it.`)
      : error;
    return { failure, release, notes: [] };
  }
}

/** How a record names the project: by an absolute path, or by its URL and commit with no credentials. */
export function recordedName(repo: string, target?: Target): string {
  if (target) return target.name;
  if (!isUrl(repo)) return realPath(repo);
  const { url, ref } = parseAddress(repo);
  return withRef(url, ref);
}

/** Our checkout of a URL may be gone by the time of a replay, so a path in it is recorded from the project's folder. */
export function recordedPath(path: string | undefined, target: Target | undefined): string | undefined {
  return path && target?.origin && isWithin(path, target.folder) ? relative(target.folder, path) : path;
}
