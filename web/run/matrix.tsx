import type { VNode } from "preact";
import type { RunPage, TestRow } from "../../src/evidence/page/schema.ts";
import { unique } from "../../src/support/collections.ts";
import { count } from "../../src/support/text.ts";
import { Fold, Section } from "../parts/section.tsx";
import { inWords } from "../parts/verdict.tsx";
import { StateMark } from "./test-state.tsx";

const [fewestOpen, mostOpen] = [8, 25];

/** Each test on the base and with each candidate. */
export function Matrix({ run }: { run: RunPage }): VNode | null {
  const { tests, tests_total, sealed } = run;
  if (tests.length === 0) return null;
  const open = Math.min(mostOpen, Math.max(fewestOpen, tests.filter(({ telling }) => telling).length));
  const states = unique(tests.flatMap(({ before, after }) => [before, ...after]));
  const shown = tests_total > tests.length ? `${tests.length} of ${tests_total} tests` : count(tests.length, "test");
  return (
    <Section title="Tests" aside={shown}>
      <Table run={run} rows={tests.slice(0, open)} label="Results by test" />
      {tests.length > open && (
        <Fold title={count(tests.length - open, "more test")}>
          <Table run={run} rows={tests.slice(open)} label="More results by test" />
        </Fold>
      )}
      <p class="legend">
        {states.map((state) => (
          <StateMark state={state} />
        ))}
      </p>
      {sealed?.withheld && (
        <p class="muted">
          The run also had sealed tests, which are not shown. They judged {count(sealed.candidates_tried, "candidate")}.
        </p>
      )}
    </Section>
  );
}

function Table({ run, rows, label }: { run: RunPage; rows: readonly TestRow[]; label: string }): VNode {
  const { candidates, operation, selected_index } = run;
  const columnOf = (at: number): string | undefined =>
    candidates.length > 1 && candidates[at]?.index === selected_index ? "selected" : undefined;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
    <section class="matrix card" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th scope="col">Test</th>
            <th scope="col">Base</th>
            {candidates.map(({ index }, at) => (
              <th
                scope="col"
                class={columnOf(at)}
                aria-label={operation === "repair" ? `Candidate ${index}` : undefined}
              >
                {operation === "repair" ? `#${index}` : "Patch"}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                <TestName row={row} />
              </th>
              {[row.before, ...row.after].map((state, at) => (
                <td class={columnOf(at - 1)}>
                  <StateMark state={state} brief />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function TestName({ row: { test, sealed, set_aside } }: { row: TestRow }): VNode {
  return (
    <>
      <code>{test}</code> {sealed && <span class="tag">sealed</span>}
      {set_aside && <span class="tag">set aside: {inWords(set_aside)}</span>}
    </>
  );
}
