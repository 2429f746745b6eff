import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import { Problem } from "../app/notice.tsx";

interface Props {
  readonly client: Client;
  readonly kind: string;
  /** The request's body. */
  readonly input: object;
  readonly action: string;
  readonly children: ComponentChildren;
}

/** Submits a job and goes to it. If the server refuses, what was typed stays. */
export function JobForm({ client, kind, input, action, children }: Props): VNode {
  const [isSending, setSending] = useState(false);
  const [error, setError] = useState<unknown>();
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isSending) return;
    setSending(true);
    setError(undefined);
    try {
      location.hash = `/jobs/${(await client.submit(kind, input)).job_id}`;
    } catch (problem) {
      setError(problem);
    }
    setSending(false);
  };
  return (
    <form class="card form" onSubmit={submit}>
      {children}
      <Problem error={error} />
      <button type="submit" class="primary" aria-disabled={isSending}>
        {isSending ? "Sending…" : action}
      </button>
    </form>
  );
}

/** An empty field is left out of the request. */
export function ifGiven(text: string): string | undefined {
  return text.trim() === "" ? undefined : text;
}
