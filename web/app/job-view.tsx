import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import type { Job } from "../api/types.ts";
import { FinishedJob } from "./finished-job.tsx";
import { useLoaded, useTitle } from "./hooks.ts";
import { kindOf, nameOf, Status } from "./job-words.tsx";
import { Pending, Problem } from "./notice.tsx";
import { RaceView } from "./race.tsx";
import { advance, noRace } from "./race-state.ts";

interface Props {
  readonly client: Client;
  readonly id: string;
  /** The job began or ended, so the list is out of date. */
  readonly onChange: () => void;
}

export function JobView({ client, id, onChange }: Props): VNode {
  const loaded = useLoaded(() => client.job(id));
  const [ended, setEnded] = useState<Job>();
  const job = ended ?? loaded.value;
  useTitle(job && `${nameOf(job)} · patchwarden`);
  useEffect(() => {
    if (job) onChange();
  }, [job]);
  if (!job) return <Pending {...loaded} />;
  return job.terminal ? (
    <FinishedJob client={client} job={job} />
  ) : (
    <LiveJob client={client} job={job} onEnd={setEnded} />
  );
}

function LiveJob({ client, job, onEnd }: { client: Client; job: Job; onEnd: (job: Job) => void }): VNode {
  const [race, setRace] = useState(noRace);
  const [error, setError] = useState<unknown>();
  useEffect(() => {
    const leaving = new AbortController();
    client
      .follow(job.job_id, leaving.signal, {
        onProgress: (progress) => setRace((last) => advance(last, progress, kindOf(job) === "demo")),
        onTrouble: (trouble) => setError(trouble && "The connection to the server is lost. Trying again…"),
      })
      .then(onEnd, setError);
    return () => leaving.abort();
  }, []);
  const status = race.messages.length > 0 ? "running" : job.status;
  return (
    <div class="run">
      <section class="card job-head">
        <p class="summary-line">
          <Status status={status} />
          <span class="muted">{kindOf(job)}</span>
          <button type="button" onClick={() => client.cancel(job.job_id).catch(setError)}>
            Cancel
          </button>
        </p>
        <h1>{nameOf(job)}</h1>
        <p class="muted" role="status">
          {race.messages.at(-1) ?? (status === "queued" ? "Waiting for a worker" : "Starting")}
        </p>
        <Problem error={error} />
      </section>
      <RaceView race={race} />
    </div>
  );
}
