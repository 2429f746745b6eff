import type { ComponentChildren, VNode } from "preact";
import type { RunPage } from "../../src/evidence/page/schema.ts";
import { Fold, Section } from "../parts/section.tsx";
import { inWords } from "../parts/verdict.tsx";
import { BeforeAndAfter } from "./before-after.tsx";
import { Candidates } from "./candidates.tsx";
import { Cases } from "./cases.tsx";
import { Source } from "./code.tsx";
import { DiffView } from "./diff.tsx";
import { Evidence, Remarks } from "./evidence.tsx";
import { Matrix } from "./matrix.tsx";
import { Summary } from "./summary.tsx";

interface Props {
  readonly run: RunPage;
  /** What only a server can offer: the main downloads, and the list of files. */
  readonly actions?: ComponentChildren;
  readonly files?: ComponentChildren;
}

/** One run. Nothing under this folder holds state or handles an event, so the single file needs no script. */
export function RunView({ run, actions, files }: Props): VNode {
  return (
    <article class="run">
      <Summary run={run} actions={actions} />
      <Change run={run} />
      <Cases cases={run.cases} />
      <BeforeAndAfter run={run} />
      <Candidates run={run} />
      <Matrix run={run} />
      <Remarks title="Notes" items={[...(run.evidence_level?.details ?? []), ...run.notes]} />
      <Remarks title="What this does not prove" items={run.verdict === "verified" ? run.not_proved : []} />
      <Evidence run={run}>{files}</Evidence>
    </article>
  );
}

export function titleOf({ operation, verdict }: RunPage): string {
  return `${operation}: ${inWords(verdict)} · patchwarden`;
}

function Change({ run: { candidates, focus_index, selected_index, program } }: { run: RunPage }): VNode | null {
  const focus = candidates.find(({ index }) => index === focus_index);
  if (!focus || (focus.diff.files.length === 0 && !focus.diff.omission)) return null;
  return (
    <Section title={selected_index === null ? "Proposed change" : "The fix"} aside={focus.label}>
      <DiffView diff={focus.diff} />
      {program && (
        <Fold title="The whole program" aside={program.name}>
          <Source {...program} />
        </Fold>
      )}
    </Section>
  );
}
