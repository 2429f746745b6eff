import type { VNode } from "preact";
import type { PageCandidate, RunPage } from "../../src/evidence/page/schema.ts";
import { Fold, Section } from "../parts/section.tsx";
import { inWords, VerdictBadge } from "../parts/verdict.tsx";
import { DiffSize, DiffView } from "./diff.tsx";
import { Findings } from "./findings.tsx";

const mostOpen = 6;

export function Candidates({ run }: { run: RunPage }): VNode | null {
  const { candidates, candidates_total: total, selected_index, focus_index } = run;
  if (candidates.every(({ index }) => index === focus_index)) return null;
  const rank = ({ index, verdict }: PageCandidate): number =>
    index === focus_index ? 0 : verdict === "rejected" ? 2 : 1;
  const views = candidates
    .toSorted((a, b) => rank(a) - rank(b))
    .map((candidate) => <Candidate candidate={candidate} isSelected={candidate.index === selected_index} />);
  return (
    <Section title="Candidates" aside={total > views.length ? `${views.length} of ${total} shown` : `${total} tried`}>
      <div class="card rows">{views.slice(0, mostOpen)}</div>
      {views.length > mostOpen && (
        <Fold title={`${views.length - mostOpen} more`}>
          <div class="card rows">{views.slice(mostOpen)}</div>
        </Fold>
      )}
    </Section>
  );
}

function Candidate({ candidate, isSelected }: { candidate: PageCandidate; isSelected: boolean }): VNode {
  const { index, verdict, reasons, diff, steps, why_it_lost, trimmed_from } = candidate;
  const facts = [
    `Round ${candidate.round}`,
    candidate.proposer,
    trimmed_from !== null && `trimmed from #${trimmed_from}`,
    ...Object.entries(steps ?? {}).flatMap(([step, end]) => (end === "not_run" ? [] : `${inWords(step)}: ${end}`)),
  ];
  return (
    <details class="fold candidate">
      <summary>
        <span class="index">#{index}</span>
        <VerdictBadge verdict={verdict} />
        <span class="candidate-name">
          {candidate.label} {isSelected && <span class="tag strong">selected</span>}
          <span class="muted">{why_it_lost ?? reasons[0]?.message}</span>
        </span>
        <DiffSize files={diff.files} />
      </summary>
      <div class="fold-body">
        <Findings findings={reasons} />
        <DiffView diff={diff} />
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
      </div>
    </details>
  );
}
