import type { VNode } from "preact";
import type { Lane } from "../api/types.ts";
import { Fold, Section } from "../parts/section.tsx";
import { inWords, VerdictBadge } from "../parts/verdict.tsx";
import type { Race } from "./race-state.ts";

const mostLanes = 12;

/** The candidates as they are judged. A search tries thousands, so the early losers make way. */
export function RaceView({ race: { lanes, messages } }: { race: Race }): VNode {
  const all = [...lanes.values()];
  const isLost = ({ state }: Lane): number => Number(state === "rejected");
  const shown = all.toSorted((a, b) => isLost(a) - isLost(b) || b.index - a.index).slice(0, mostLanes);
  const counts = [...Map.groupBy(all, ({ state }) => state)].map(
    ([state, { length }]) => `${length} ${inWords(state)}`,
  );
  return (
    <>
      {all.length > 0 && (
        <Section title="Candidates" aside={counts.join(" · ")}>
          <ul class="card rows race">
            {shown
              .sort((a, b) => a.index - b.index)
              .map(({ index, state, reason }) => (
                <li key={index} class={`lane tone-${state}`}>
                  <span class="index">#{index}</span>
                  <span class="track" />
                  <span class="muted lane-reason">{reason && inWords(reason)}</span>
                  {state === "running" ? (
                    <span class="status status-running">running</span>
                  ) : (
                    <VerdictBadge verdict={state} />
                  )}
                </li>
              ))}
          </ul>
        </Section>
      )}
      {messages.length > 0 && (
        <Fold title="Progress log">
          <pre class="output">{messages.join("\n")}</pre>
        </Fold>
      )}
    </>
  );
}
