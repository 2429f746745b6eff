import { z } from "zod";
import type { RunResult } from "../../evidence/result.ts";
import { openTarget } from "../../operations/open-target.ts";
import type { Context } from "../../operations/operation.ts";
import { showReceipt } from "../../operations/receipt.ts";
import type { repair } from "../../operations/repair.ts";
import { sha256 } from "../../support/digest.ts";
import { SetupError } from "../../support/errors.ts";
import { Scratch } from "../../support/scratch.ts";
import { count } from "../../support/text.ts";
import { committedFiles } from "../../target/checkout.ts";
import type { Target } from "../../target/target.ts";
import { GitHub } from "../client.ts";
import { publicReport } from "../report.ts";
import { keepFromSandboxes, tokenIn } from "../settings.ts";
import { filesToCommit } from "./changes.ts";
import { type Base, branchOf, repositoryOf, requirePushed, startOf } from "./destination.ts";
import type { PublishOptions } from "./options.ts";
import { type Draft, openPullRequest, pageSchema } from "./pull-request.ts";

/** GitHub takes 65,536 characters in a pull request's body or a comment. */
const mostBodyBytes = 64_000;

type RepairOptions = z.output<typeof repair.input>;

/** The addresses of what was posted. */
export interface Posted {
  pull_request?: string;
  comment?: string;
}

/** What would be posted. Nothing is, until `post` is called. */
interface Offer {
  readonly body: string;
  readonly question: string;
  /** Fills in `posted` as it goes, so that a failure does not hide what was done before it. */
  post(posted: Posted): Promise<void>;
}

export interface Publisher {
  /** `undefined` unless the fix is verified. */
  offer(result: RunResult): Promise<Offer | undefined>;
  close(): void;
}

/** Checks all that can be checked before the repair spends anything. It only reads from GitHub. */
export async function openPublisher(wish: PublishOptions, run: RepairOptions, context: Context): Promise<Publisher> {
  const scratch = new Scratch();
  let release: (() => void) | undefined;
  const close = (): void => {
    release?.();
    scratch.remove();
  };
  try {
    const offerFor = await plan(wish, run, context, async () => {
      const opened = await openTarget(run, context, scratch);
      release = opened.release;
      return opened.target ?? Promise.reject(opened.failure);
    });
    return { close, offer: async (result) => (result.verdict === "verified" ? await offerFor(result) : undefined) };
  } catch (error) {
    close();
    throw error;
  }
}

async function plan(
  { pr, prBase, comment: issue, githubRepo, githubApiUrl: apiUrl }: PublishOptions,
  run: RepairOptions,
  { signal }: Context,
  open: () => Promise<Target>,
): Promise<(result: RunResult) => Promise<Offer>> {
  const rights = `write access to ${[pr && "contents and pull requests", issue && "issues"].filter(Boolean).join(", and to ")}`;
  const token = tokenIn(["GH_TOKEN", "GITHUB_TOKEN"], rights);
  keepFromSandboxes(token, run.passEnv);
  const target = await open();
  const commit = pr ? startOf(target, run.base) : undefined;
  const repository = githubRepo ?? repositoryOf(target, apiUrl);
  const github = new GitHub({ apiUrl, repository, token, rights, timeoutMs: 60_000 });
  const { default_branch } = await github.ask("GET", {}, z.object({ default_branch: z.string() }), signal);
  const base = commit && { commit, branch: prBase ?? branchOf(target, run.base) ?? default_branch };
  if (base) await requirePushed(github, base, signal);
  if (issue) await github.ask("GET /issues/{issue}", { issue }, pageSchema, signal);

  return async (result) => {
    const body = publicReport(result, run, mostBodyBytes, { [token.variable]: token.value });
    const draft = base ? { ...(await draftOf(result, target, base)), body } : undefined;
    const deeds = [
      draft && `push ${draft.branch} and open a pull request into ${draft.base.branch}`,
      issue && `comment on issue ${issue}`,
    ];
    return {
      body,
      question: `In ${repository}, ${deeds.filter(Boolean).join(", and ")}, with this report?`,
      async post(posted) {
        if (draft) posted.pull_request = await openPullRequest(github, repository, draft, signal);
        const comment = { issue, body: posted.pull_request ? `Proposed in ${posted.pull_request}\n\n${body}` : body };
        if (issue)
          posted.comment = (await github.ask("POST /issues/{issue}/comments", comment, pageSchema, signal)).html_url;
      },
    };
  };
}

async function draftOf(result: RunResult, target: Target, base: Base): Promise<Omit<Draft, "body">> {
  const { base_commit: judged, candidates } = await showReceipt({ dir: result.out });
  if (judged !== base.commit)
    throw new SetupError("target_mismatch", `The project moved on from ${base.commit} as the run began. Run again.`);
  const files = filesToCommit(result.out, committedFiles(target.repository.git, base.commit));
  const fix = candidates.find(({ index }) => index === result.selected_index)?.sha256;
  const [only = ""] = files.size === 1 ? files.keys() : [];
  // In a commit's message nothing can be escaped, and a name such as `fixes #1` would close an issue.
  const where = /^(?!.*GH-\d)[\w./-]{1,100}$/i.test(only) ? only : count(files.size, "file");
  const tests = result.reproductions.length;
  return {
    ...{ base, files, branch: `patchwarden/${sha256(`${base.commit} ${fix}`).slice(0, 12)}` },
    title: `Change ${where} to fix ${tests > 0 ? count(tests, "failing test") : "a failure"}`,
  };
}
