import { createHmac } from "node:crypto";
import type { Perform } from "../../jobs/worker.ts";
import type { Grant } from "../../operations/services/grant.ts";
import { admitJob } from "../../operations/services/index.ts";
import { GitHubError } from "../client.ts";
import { payloadFor } from "./admission.ts";
import { checkArchive, checkRun, checkUploads, mostArchiveBytes } from "./checks.ts";
import { type ActionsOptions, actionsToken } from "./options.ts";
import { describeLimits } from "./payload.ts";
import { Workflow } from "./workflow.ts";

/** Every attempt at a job finds the same run by it. It is shown in public, and does not give the job's id away. */
export function nonceOf(jobId: string): string {
  return createHmac("sha256", jobId).update("patchwarden: the nonce of a workflow's run").digest("hex");
}

/** Has the pinned workflow prepare and verify. `here` does the jobs that run no repository's code. */
export function actionsPerformer(options: ActionsOptions, grant: Grant, here: Perform): Perform {
  const token = actionsToken(grant);
  return async (job, signal, note, isFirstTo) => {
    const payload = payloadFor(job, grant, options);
    if (!payload) return await here(job, signal, note, isFirstTo);
    const { field } = admitJob(job, grant);

    // Each is said once, so that an outage cannot push the mark of the dispatch out of the job's events.
    const said = new Set<string>();
    const say = (message: string): void => {
      if (!said.has(message)) note({ message });
      said.add(message);
    };
    const [workflow, nonce] = [new Workflow(options, token, signal, say), nonceOf(job.id)];
    if (await isFirstTo("Sending the job to GitHub Actions")) await workflow.dispatch(nonce, payload.encoded);
    try {
      const found = await workflow.find(nonce, job.createdAt);
      checkRun(found, nonce, options);
      say(`Running at ${found.html_url}`);
      const run = await workflow.ended(found);
      checkRun(run, nonce, options);
      if (run.conclusion !== "success")
        throw new GitHubError(`The workflow's run ended as ${run.conclusion}. Its log is at ${run.html_url}`);
      const upload = checkUploads(await workflow.uploadsOf(run), run);
      const archive = await workflow.download(upload, mostArchiveBytes);
      const { result, artifacts } = await checkArchive(archive, upload, nonce, payload);
      const limits = job.kind === "prepare_github_repair" ? [describeLimits(options)] : [];
      const notes = [...result.notes, ...limits, `It ran in GitHub Actions, at ${run.html_url}`];
      return { result: { [field]: { ...result, notes } }, artifacts };
    } catch (error) {
      // After these two, another worker takes the job up, and needs the run.
      if (!["shutdown", "lost"].includes(signal.reason)) await workflow.cancel(nonce, job.createdAt);
      throw error;
    }
  };
}
