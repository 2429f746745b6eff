import type { VNode } from "preact";
import type { CaseResult } from "../../src/evidence/snippet.ts";
import { count } from "../../src/support/text.ts";
import { Fold, Section } from "../parts/section.tsx";
import { Comparison, type Side } from "./comparison.tsx";

const mostOpen = 3;

/** A snippet's cases, those that failed first. */
export function Cases({ cases }: { cases: readonly CaseResult[] }): VNode | null {
  if (cases.length === 0) return null;
  const passes = ({ before, after }: CaseResult): number => Number(before.passed) + Number(after?.passed ?? true);
  const views = cases.toSorted((a, b) => passes(a) - passes(b)).map((result) => <Case result={result} />);
  return (
    <Section
      title={cases.some(({ after }) => after) ? "Before and after" : "Cases"}
      aside={count(cases.length, "case")}
    >
      {views.slice(0, mostOpen)}
      {views.length > mostOpen && (
        <Fold title={count(views.length - mostOpen, "more case")}>{views.slice(mostOpen)}</Fold>
      )}
    </Section>
  );
}

function Case({ result }: { result: CaseResult }): VNode {
  const { name, written_by, before, after } = result;
  const given = { Input: result.stdin, "Then runs": result.test_code, Expected: result.expected_stdout };
  const stated = Object.entries(given).filter(([, text]) => text);
  return (
    <Comparison
      name={[name, " ", written_by === "model" && <span class="tag">written by a model</span>]}
      before={sideOf(before)}
      after={after ? sideOf(after) : undefined}
    >
      {stated.length > 0 && (
        <div class="sides">
          {stated.map(([title, text]) => (
            <div>
              <p class="side-title label">{title}</p>
              <pre class="output">{text?.trimEnd()}</pre>
            </div>
          ))}
        </div>
      )}
    </Comparison>
  );
}

function sideOf({ passed, stdout, error_type, error_message }: CaseResult["before"]): Side {
  const error = [error_type, error_message].filter(Boolean).join(": ");
  return { state: passed ? "passed" : "failed", text: [stdout.trimEnd(), error].filter(Boolean).join("\n") };
}
