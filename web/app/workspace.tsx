import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Client } from "../api/client.ts";
import { NewJob } from "../forms/new-job.tsx";
import { Icon } from "../parts/icon.tsx";
import { Masthead } from "../parts/masthead.tsx";
import { useLoaded } from "./hooks.ts";
import { JobList, useJobs } from "./job-list.tsx";
import { JobView } from "./job-view.tsx";
import { Pending } from "./notice.tsx";

interface Props {
  readonly client: Client;
  readonly jobId: string | undefined;
  readonly onSignOut: () => void;
}

export function Workspace({ client, jobId, onSignOut }: Props): VNode {
  const server = useLoaded(() => client.server());
  const { jobs, refresh } = useJobs(client);
  const [main, list] = [useRef<HTMLElement>(null), useRef<HTMLElement>(null)];
  // As after a real navigation, the keyboard starts again at the new content.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [jobId]);
  return (
    <>
      <Masthead>
        <span class="muted tenant">{server.value?.tenant}</span>
        <button type="button" class="quiet" onClick={() => list.current?.focus()}>
          Jobs
        </button>
        <button type="button" class="quiet" onClick={onSignOut}>
          Sign out
        </button>
        <a class="button" href="#/">
          <Icon name="plus" />
          <span class="wide-only">New job</span>
        </a>
      </Masthead>
      <div class="workspace">
        <main ref={main} tabIndex={-1}>
          {!server.value ? (
            <Pending {...server} />
          ) : jobId ? (
            <JobView key={jobId} client={client} id={jobId} onChange={refresh} />
          ) : (
            <NewJob client={client} server={server.value} />
          )}
        </main>
        <nav ref={list} tabIndex={-1} aria-label="Jobs">
          <JobList jobs={jobs} current={jobId} />
        </nav>
      </div>
    </>
  );
}
