import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import type { Job } from "../api/types.ts";
import { VerdictBadge } from "../parts/verdict.tsx";
import { useLoaded } from "./hooks.ts";
import { kindOf, nameOf, Status } from "./job-words.tsx";
import { LinkedRunView, readLink } from "./linked-run.tsx";
import { Pending, Problem } from "./notice.tsx";

export function FinishedJob({ client, job }: { client: Client; job: Job }): VNode {
  const runIds = job.run_ids ?? [];
  const [chosen, setChosen] = useState(runIds[0]);
  if (!chosen) return <WithoutRun job={job} />;
  return (
    <div class="run">
      <p class="muted job-name">{nameOf(job)}</p>
      {runIds.length > 1 && (
        <fieldset class="card rows scenes">
          <legend class="unseen">Run to show</legend>
          {runIds.map((id, at) => {
            const scene = job.result?.demo?.scenes.find(({ run_id }) => run_id === id);
            return (
              <label key={id}>
                <input type="radio" name="run" checked={id === chosen} onChange={() => setChosen(id)} />
                <span>{scene?.title ?? `Run ${at + 1}`}</span>
                {scene && <VerdictBadge verdict={scene.verdict} />}
              </label>
            );
          })}
        </fieldset>
      )}
      <OwnRun key={chosen} client={client} id={chosen} />
    </div>
  );
}

function OwnRun({ client, id }: { client: Client; id: string }): VNode {
  const loaded = useLoaded(async () => readLink(await client.linkTo(id)));
  return loaded.value ? <LinkedRunView {...loaded.value} offersLink /> : <Pending {...loaded} />;
}

function WithoutRun({ job }: { job: Job }): VNode {
  const { status, error, verdict, result } = job;
  return (
    <section class="card job-head">
      <p class="summary-line">
        {verdict ? <VerdictBadge verdict={verdict} /> : <Status status={status} />}
        <span class="muted">{kindOf(job)}</span>
      </p>
      <h1>{nameOf(job)}</h1>
      <Problem error={error?.message} />
      {result ? (
        <pre class="output">{JSON.stringify(result, undefined, 2)}</pre>
      ) : (
        <p class="muted">The job ended with no verdict.</p>
      )}
    </section>
  );
}
