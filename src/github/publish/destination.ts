import { z } from "zod";
import { SetupError } from "../../support/errors.ts";
import { listSome } from "../../support/text.ts";
import { resolveCommit, uncommittedPaths } from "../../target/history.ts";
import { parseAddress } from "../../target/remote/address.ts";
import type { Target } from "../../target/target.ts";
import { type GitHub, GitHubError } from "../client.ts";
import { repositoryName } from "../settings.ts";

/** Where a pull request starts, and the branch that it asks to join. */
export interface Base {
  readonly commit: string;
  readonly branch: string;
}

/** `OWNER/NAME` from the project's URL or its `origin` remote, if that is on the API's own host. */
export function repositoryOf({ origin, repository }: Target, apiUrl: string): string {
  const remote = origin?.url ?? repository.git.ask(["remote", "get-url", "origin"]) ?? "";
  const host = new URL(apiUrl).hostname.replace(/^api\./, "");
  const name = nameOn(host, remote);
  if (name) return name;
  throw new SetupError(
    "usage_error",
    `The project's origin is no repository on ${host}. Name one with --github-repo OWNER/NAME, or another server with --github-api-url.`,
  );
}

function nameOn(host: string, remote: string): string | undefined {
  try {
    const { server, path } = parseAddress(remote);
    const isThere = [host, `ssh.${host}`].includes(server.replace(/^.*@|:\d+$/g, ""));
    return isThere ? repositoryName.safeParse(path.replace(/^\/|\.git$/g, "")).data : undefined;
  } catch {
    return undefined;
  }
}

/** The commit that the repair will start from. */
export function startOf(target: Target, revision: string | undefined): string {
  if (target.origin) return target.origin.base;
  if (!target.commit) throw new SetupError("usage_error", "--pr needs a git repository that has a commit.");
  const uncommitted = revision ? [] : uncommittedPaths(target);
  if (uncommitted.length === 0) return resolveCommit(target, revision ?? "HEAD");
  throw new SetupError(
    "target_mismatch",
    `--pr starts from a commit, and there is uncommitted work: ${listSome(uncommitted)}. Commit and push it, or pass --base HEAD to leave it out.`,
  );
}

/** The branch on GitHub that the repair's base was named by, if any. */
export function branchOf({ origin, repository }: Target, revision: string | undefined): string | undefined {
  const named = revision === "HEAD" ? undefined : revision;
  if (origin) {
    const ref = (named ?? origin.ref)?.replace(/^(origin|refs\/heads)\//, "");
    return ref && !/^[\da-f]{7,}$|[~^]|^refs\//.test(ref) ? ref : undefined;
  }
  const full = repository.git.ask(["rev-parse", "--symbolic-full-name", "--verify", "--quiet", named ?? "HEAD"]);
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(full ?? "")?.[1];
}

/** Otherwise the pull request would bring along commits that nobody judged. */
export async function requirePushed(github: GitHub, { commit, branch }: Base, signal?: AbortSignal): Promise<void> {
  const comparison = { base: branch, head: commit, per_page: 1 };
  const answer = await github
    .ask("GET /compare/{base}...{head}", comparison, z.object({ ahead_by: z.int() }), signal)
    .catch((error: unknown) =>
      error instanceof GitHubError && error.status === 404 ? undefined : Promise.reject(error),
    );
  if (answer?.ahead_by === 0) return;
  throw new SetupError(
    "target_mismatch",
    `GitHub has no branch ${branch} that holds ${commit.slice(0, 12)}. Push it, or name another branch with --pr-base.`,
  );
}
