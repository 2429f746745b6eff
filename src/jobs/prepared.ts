import type { z } from "zod";
import { prepareRepair, verifyChanges } from "../operations/services/hosted.ts";
import { withoutLeadingDot } from "../patch/paths/names.ts";
import { listSome } from "../support/text.ts";
import type { Desk } from "./desk.ts";
import { JobError } from "./job-error.ts";
import { jobIdField, resultOf } from "./job-view.ts";
import type { Job } from "./store.ts";

/** The preparation says what to expect. A caller may say so too, and then both have to agree. */
export const preparedRequest = verifyChanges.input
  .omit({ must_pass: true, issue: true })
  .partial({ repo_url: true, expected_commit: true, expected_baseline_sha256: true })
  .extend({ preparation_job_id: jobIdField });

/** Starts to verify changes against a preparation, which that uses up. A request that is refused uses nothing. */
export async function submitPrepared(
  desk: Desk,
  tenant: string,
  { preparation_job_id: id, changes, ...claimed }: z.output<typeof preparedRequest>,
): Promise<Job> {
  const job = await desk.wait(tenant, id, 0);
  const found = prepareRepair.output.safeParse(resultOf(job)?.[prepareRepair.field]).data;
  if (!found) throw unusable(`That job is a ${job.status} ${job.kind}, and no completed preparation.`);
  if (found.status !== "failure_reproduced")
    throw unusable(`That preparation ended with ${found.status}, so there is no failure to fix.`);
  const { repo_url, must_pass, issue } = prepareRepair.input.parse(await desk.inputOf(tenant, id));
  const expected = { repo_url, expected_commit: found.commit, expected_baseline_sha256: found.baseline_sha256 };
  const differing = Object.entries(claimed).filter(([name, value]) => Reflect.get(expected, name) !== value);
  if (differing.length > 0) throw unusable(`It has another ${listSome(differing.map(([name]) => name))}.`);

  const files = changes.map(({ path, content }) => ({ path: withoutLeadingDot(path), content }));
  // Where the list is cut short, the run itself refuses.
  const isListComplete = found.inventory?.length === found.inventory_total;
  const strangers = files.map(({ path }) => path).filter((path) => isListComplete && !found.inventory?.includes(path));
  if (strangers.length > 0) throw unusable(`Its inventory lacks ${listSome(strangers)}. Change only what it lists.`);
  files.sort((a, b) => (a.path < b.path ? -1 : 1));
  const refusal = new JobError(
    "preparation_used",
    "A preparation is good once, and other changes used it. Prepare again.",
  );
  const request = { ...expected, must_pass, issue, changes: files };
  return await desk.submit(tenant, "verify_github_patch", request, { name: id, refusal });
}

function unusable(why: string): JobError {
  return new JobError("preparation_unusable", `The preparation cannot be used. ${why}`);
}
