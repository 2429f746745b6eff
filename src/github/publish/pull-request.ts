import { z } from "zod";
import { type FileState, gitModes } from "../../patch/change.ts";
import { type GitHub, GitHubError } from "../client.ts";
import type { Base } from "./destination.ts";

export interface Draft {
  readonly base: Base;
  readonly branch: string;
  readonly title: string;
  readonly body: string;
  /** By their paths from the repository's top. */
  readonly files: ReadonlyMap<string, FileState | undefined>;
}

const object = z.object({ sha: z.string() });
const commitSchema = z.object({ tree: object, parents: z.array(object) });
export const pageSchema = z.object({ html_url: z.url() });

/**
 * Makes the commit and its branch on GitHub, so nothing is written here, and gives the pull request's address.
 * No branch is ever moved. The same fix again finds what an earlier try left.
 */
export async function openPullRequest(
  github: GitHub,
  repository: string,
  draft: Draft,
  signal?: AbortSignal,
): Promise<string> {
  const { base, branch, title, body } = draft;
  const tree = await createTree(github, draft, signal);
  const commit = await github.ask(
    "POST /git/commits",
    { message: title, tree, parents: [base.commit] },
    object,
    signal,
  );
  try {
    await github.ask("POST /git/refs", { ref: `refs/heads/${branch}`, sha: commit.sha }, z.unknown(), signal);
  } catch (error) {
    const isRefused = error instanceof GitHubError && error.status === 422;
    if (!isRefused || !(await holdsOnly(github, draft, tree, signal))) throw error;
    const filter = { head: `${repository.split("/")[0]}:${branch}`, base: base.branch, state: "open" };
    const [earlier] = await github.ask("GET /pulls", filter, z.array(pageSchema), signal);
    if (earlier) return earlier.html_url;
  }
  const wanted = { title, body, head: branch, base: base.branch };
  return (await github.ask("POST /pulls", wanted, pageSchema, signal)).html_url;
}

async function createTree(github: GitHub, { base, files }: Draft, signal?: AbortSignal): Promise<string> {
  const parent = await github.ask("GET /git/commits/{sha}", { sha: base.commit }, commitSchema, signal);
  const tree: object[] = [];
  for (const [path, state] of files) {
    const content = state?.content.toString("base64");
    const blob = state && (await github.ask("POST /git/blobs", { content, encoding: "base64" }, object, signal));
    tree.push({ path, type: "blob", mode: gitModes[state?.mode ?? "file"], sha: blob?.sha ?? null });
  }
  return (await github.ask("POST /git/trees", { base_tree: parent.tree.sha, tree }, object, signal)).sha;
}

/** Whether the branch is there, with this very fix on the base and nothing else. */
async function holdsOnly(
  github: GitHub,
  { base, branch }: Draft,
  tree: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const refs = z.array(z.object({ ref: z.string(), object }));
  const found = await github.ask(`GET /git/matching-refs/heads/${branch}`, {}, refs, signal);
  const sha = found.find(({ ref }) => ref === `refs/heads/${branch}`)?.object.sha;
  if (!sha) return false;
  const tip = await github.ask("GET /git/commits/{sha}", { sha }, commitSchema, signal);
  if (tip.tree.sha === tree && tip.parents.map((parent) => parent.sha).join() === base.commit) return true;
  throw new GitHubError(`The branch ${branch} is there already, with other work. Rename or delete it, and try again.`);
}
