import type { VNode } from "preact";
import { messageOf } from "../../src/support/errors.ts";
import type { Loaded } from "./hooks.ts";

export function Problem({ error, retry }: { error: unknown; retry?: () => void }): VNode | null {
  if (!error) return null;
  return (
    <div class="problem" role="alert">
      <p>{messageOf(error)}</p>
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

/** Stands in for what has not loaded. */
export function Pending({ error, retry }: Loaded<unknown>): VNode {
  return error ? <Problem error={error} retry={retry} /> : <p class="muted pending">Loading…</p>;
}
