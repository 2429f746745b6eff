import type { VNode } from "preact";
import { Masthead } from "../parts/masthead.tsx";
import { titleOf } from "../run/run-view.tsx";
import { useLoaded, useTitle } from "./hooks.ts";
import { LinkedRunView, readLink } from "./linked-run.tsx";
import { Pending } from "./notice.tsx";

/** The page under a signed link: one run, and no token. */
export function SharedRun({ url }: { url: string }): VNode {
  const loaded = useLoaded(() => readLink(url));
  useTitle(loaded.value && titleOf(loaded.value.run));
  return (
    <>
      <Masthead>
        <span class="tag">read-only</span>
      </Masthead>
      <main class="alone">{loaded.value ? <LinkedRunView {...loaded.value} /> : <Pending {...loaded} />}</main>
    </>
  );
}
