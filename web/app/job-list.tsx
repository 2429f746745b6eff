import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import { pause } from "../api/request.ts";
import type { Job } from "../api/types.ts";
import { VerdictBadge } from "../parts/verdict.tsx";
import { kindOf, nameOf, Status, timeOf } from "./job-words.tsx";

const [busyPollMs, idlePollMs] = [3000, 15_000];

/** The tenant's jobs, kept fresh while the tab is in view. */
export function useJobs(client: Client): { jobs: readonly Job[] | undefined; refresh: () => void } {
  const [jobs, setJobs] = useState<readonly Job[]>();
  const [round, setRound] = useState(0);
  useEffect(() => {
    let isCurrent = true;
    const poll = async (): Promise<void> => {
      for (let isFirst = true; isCurrent; isFirst = false) {
        try {
          const found = document.hidden && !isFirst ? undefined : await client.jobs();
          if (found && isCurrent) setJobs(found);
          await pause(found?.every(({ terminal }) => terminal) ? idlePollMs : busyPollMs);
        } catch (error) {
          // The list stays as it was. The main view is where trouble is told.
          await pause(busyPollMs, error);
        }
      }
    };
    void poll();
    return () => {
      isCurrent = false;
    };
  }, [round]);
  return { jobs, refresh: () => setRound((last) => last + 1) };
}

export function JobList({ jobs, current }: { jobs: readonly Job[] | undefined; current: string | undefined }): VNode {
  return (
    <>
      <h2 class="label">Jobs</h2>
      {jobs?.length === 0 && <p class="muted">None yet.</p>}
      <ul class="jobs">
        {jobs?.map((job) => (
          <li key={job.job_id}>
            <a href={`#/jobs/${job.job_id}`} aria-current={job.job_id === current ? "page" : undefined}>
              <span class="job-title">{nameOf(job)}</span>
              <span class="muted">
                {kindOf(job)} · {timeOf(job.created_at)}
              </span>
              {job.verdict ? <VerdictBadge verdict={job.verdict} /> : <Status status={job.status} />}
            </a>
          </li>
        ))}
      </ul>
    </>
  );
}
