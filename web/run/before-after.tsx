import type { VNode } from "preact";
import type { RunPage, TestRow } from "../../src/evidence/page/schema.ts";
import { count } from "../../src/support/text.ts";
import { Fold, Section } from "../parts/section.tsx";
import { Comparison } from "./comparison.tsx";
import { TestName } from "./matrix.tsx";

const mostOpen = 2;

/** What the tests that fail, or that the candidate in focus changes, have to say. */
export function BeforeAndAfter({ run: { tests, candidates, focus_index } }: { run: RunPage }): VNode | null {
  const column = candidates.findIndex(({ index }) => index === focus_index);
  const rows = tests.filter(
    ({ before, after }) => before === "failed" || ![before, "unknown"].includes(after[column] ?? before),
  );
  if (rows.length === 0) return null;
  const show = (row: TestRow): VNode => {
    const after = row.after[column];
    return (
      <Comparison
        name={<TestName row={row} />}
        before={{ state: row.before, text: row.before_message }}
        after={after && { state: after, text: row.after_message }}
      />
    );
  };
  return (
    <Section title={column < 0 ? "Failures" : "Before and after"}>
      {rows.slice(0, mostOpen).map(show)}
      {rows.length > mostOpen && (
        <Fold title={count(rows.length - mostOpen, "more test")}>{rows.slice(mostOpen).map(show)}</Fold>
      )}
    </Section>
  );
}
