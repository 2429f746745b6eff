import type { VNode } from "preact";
import type { Verdict } from "../../src/referee/reasons.ts";
import { Icon, type IconName } from "./icon.tsx";

const icons: Readonly<Record<Verdict, IconName>> = {
  verified: "tick",
  rejected: "cross",
  needs_review: "alert",
  unproven: "dash",
  inconclusive: "question",
};

/** Only a verdict gets this shape and its colours. A job's status never does. */
export function VerdictBadge({ verdict }: { verdict: Verdict }): VNode {
  return (
    <span class={`verdict tone-${verdict}`}>
      <Icon name={icons[verdict]} />
      {inWords(verdict)}
    </span>
  );
}

export function inWords(code: string): string {
  return code.replaceAll("_", " ");
}
