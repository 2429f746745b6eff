import { join, resolve } from "node:path";
import { create as createTar } from "tar";
import { z } from "zod";
import { outcomeOf } from "../../evidence/outcome.ts";
import type { RunResult } from "../../evidence/result.ts";
import { type Context, parseOptions } from "../../operations/operation.ts";
import { type RunOptions, runOptions } from "../../operations/options.ts";
import { takeRoad } from "../../operations/road.ts";
import { hear, workingTreeOf } from "../../operations/verify.ts";
import { policyFile } from "../../policy/policy.ts";
import { SetupError } from "../../support/errors.ts";
import { mebibyte } from "../../support/units.ts";
import { secretsChangedSince } from "../../target/history.ts";
import { publicReport } from "../report.ts";
import { commitId, repositoryName } from "../settings.ts";
import { annotationsOf } from "./annotations.ts";
import type { Step } from "./step.ts";

const repository = z.object({ full_name: repositoryName });
const eventSchema = z.object({
  pull_request: z.object({
    number: z.int(),
    base: z.object({ sha: commitId, repo: repository }),
    // A fork may have been deleted since.
    head: z.object({ sha: commitId, repo: repository.nullable() }),
  }),
});

/** GitHub drops a longer summary whole. */
const mostSummaryBytes = mebibyte - 1000;

const unprovenMark =
  "> [!NOTE]\n> **Unproven.** Nothing got worse, but no test shows a failure that this pull request fixes.\n\n";

/** Judges the pull request of the workflow's event, and gives the summary, the annotations and the bundle. */
export async function checkPullRequest(step: Step, flags: object, context: Context): Promise<RunResult> {
  const options = optionsFor(step, flags);
  const result = await verifyBranch(options, context);
  const { verdict } = result;
  step.summarize((verdict === "unproven" ? unprovenMark : "") + publicReport(result, options, mostSummaryBytes));
  for (const annotation of annotationsOf(result)) step.annotate(annotation);
  step.log(`${verdict.toUpperCase()}: ${outcomeOf(result)} The job's summary has the report.`);
  step.output({ verdict, bundle: result.out });
  step.upload(await packed(result.out, step.folder()));
  return result;
}

function optionsFor(step: Step, flags: object): RunOptions {
  const { number, base, head } = step.event(eventSchema).pull_request;
  const { GITHUB_SERVER_URL: server, GITHUB_WORKSPACE: workspace, PATCHWARDEN_INPUT_PATH: path } = step.variables;
  // A folder's links and virtualenvs choose what a sandbox is shown. A checkout of our own has neither.
  const project = path
    ? { repo: resolve(workspace, path), targetCommit: head.sha }
    : { repo: `${step.withToken(`${server}/${base.repo.full_name}`)}@${head.sha}` };
  const options = parseOptions(runOptions, { issueId: `${number}`, ...flags, ...project, base: base.sha });
  const refuse = (why: string): SetupError => new SetupError("not_allowed", why);
  if (options.sealed) throw refuse("The bundle is uploaded, and would name the sealed tests. Leave out --sealed.");
  if (head.repo?.full_name === base.repo.full_name) return options;
  if (path) throw refuse("A fork's checkout is not trusted. Leave out the path input, and the action fetches it.");
  if (options.sandbox === "none") throw refuse("A fork's code runs only in a sandbox. Drop --sandbox none.");
  return options;
}

/** As `verify --base`, but a branch cannot choose a laxer policy by starting from an old commit. */
function verifyBranch(options: RunOptions, context: Context): Promise<RunResult> {
  return takeRoad("verify", options, context, async (session, target) => {
    const pinned = session.pin(target, { treeIsPatch: true });
    const { baseCommit: mergeBase = "" } = pinned;
    const [judging, latest] = [mergeBase, options.base].map((commit) =>
      target.repository.git.ask(["rev-parse", "--verify", "--quiet", `${commit}:./${policyFile}`]),
    );
    if (judging === latest)
      return await hear(session, pinned, workingTreeOf(pinned, session, secretsChangedSince(target, mergeBase)));
    throw new SetupError(
      "target_mismatch",
      `The base branch's ${policyFile} has changed since this branch left it. Rebase, or merge the base branch in.`,
    );
  });
}

/** An artifact would follow the bundle's symlinks and refuse some of its names, and either breaks the signature. */
async function packed(bundle: string, folder: string): Promise<string> {
  await createTar({ file: join(folder, "bundle.tar.gz"), cwd: bundle, gzip: true, portable: true }, ["."]);
  return folder;
}
