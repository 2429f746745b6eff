import type { ComponentChildren, VNode } from "preact";
import type { RunPage, Tally } from "../../src/evidence/page/schema.ts";
import { count } from "../../src/support/text.ts";
import { Icon } from "../parts/icon.tsx";
import { VerdictBadge } from "../parts/verdict.tsx";
import { Findings } from "./findings.tsx";

/** The outcome and the cause, which come before all else. */
export function Summary({ run, actions }: { run: RunPage; actions: ComponentChildren }): VNode {
  const { verdict, cause, evidence_level: level } = run;
  const seconds = (Date.parse(run.finished_at) - Date.parse(run.started_at)) / 1000;
  const tally = run.tally ?? tallyOfCases(run);
  return (
    <section class={`summary card tone-${verdict}`} aria-label="Outcome">
      <div class="summary-top">
        <p class="summary-line">
          <VerdictBadge verdict={verdict} />
          <span class="muted">
            {run.operation} · {run.finished_at.slice(0, 16).replace("T", " ")} UTC · {seconds.toFixed(1)} s
          </span>
        </p>
        <h1>{run.outcome}</h1>
        <dl class="account">
          {cause && <Entry name="Cause">{run.operation === "snippet" ? withCode(cause) : cause}</Entry>}
          <Entry name="Why">
            <Findings findings={run.reasons} />
          </Entry>
        </dl>
        {actions}
      </div>
      <dl class="figures">
        {tally && (
          <Entry name={run.tally ? (run.sealed ? "Public tests passing" : "Tests passing") : "Cases passing"}>
            <strong>
              {passing(tally.before)}
              {tally.after && [
                <Icon name="arrow" />,
                <span class="unseen"> before, and after: </span>,
                passing(tally.after),
              ]}
            </strong>
            {run.operation === "repair" && `${count(run.candidates_total, "candidate")} tried`}
          </Entry>
        )}
        <Entry name="Evidence level">
          <strong>{level?.level ?? "None"}</strong>
          {level ? level.meaning : "nothing could be read or run"}
        </Entry>
        <Entry name="Spend">{run.spend ?? [<strong>None recorded</strong>, "no request to a model was counted"]}</Entry>
      </dl>
    </section>
  );
}

export function Entry({ name, children }: { name: string; children: ComponentChildren }): VNode {
  return (
    <div>
      <dt class="label">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function passing({ passed, failed, other }: Tally): string {
  return `${passed} of ${passed + failed + other}`;
}

function tallyOfCases({ cases }: RunPage): RunPage["tally"] {
  const on = (side: "before" | "after"): Tally => {
    const passed = cases.filter((result) => result[side]?.passed).length;
    return { passed, failed: cases.length - passed, other: 0 };
  };
  return cases.length > 0
    ? { before: on("before"), after: cases.some(({ after }) => after) ? on("after") : null }
    : null;
}

/** A snippet's cause quotes its line in backticks. */
function withCode(text: string): (VNode | string)[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? <code class="quoted">{part}</code> : part));
}
