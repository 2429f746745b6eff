import type { VNode } from "preact";
import { Icon } from "../parts/icon.tsx";
import { Field } from "./field.tsx";
import { ifGiven } from "./job-form.tsx";

export interface DraftCase {
  readonly stdin: string;
  readonly test_code: string;
  readonly expected_stdout: string;
}

export const emptyCase: DraftCase = { stdin: "", test_code: "", expected_stdout: "" };

const labels = { stdin: "Input", test_code: "Code to run after it", expected_stdout: "Expected output" } as const;

/** The cases for the request, less those that were left blank. */
export function casesOf(drafts: readonly DraftCase[]): object[] | undefined {
  const cases = drafts
    .filter((draft) => Object.values(draft).some(ifGiven))
    .map(({ stdin, test_code, expected_stdout }) => ({
      stdin,
      test_code: ifGiven(test_code),
      expected_stdout: ifGiven(expected_stdout),
    }));
  return cases.length > 0 ? cases : undefined;
}

interface Props {
  readonly cases: readonly DraftCase[];
  readonly onCases: (cases: readonly DraftCase[]) => void;
}

export function CaseFields({ cases, onCases }: Props): VNode {
  return (
    <div class="cases">
      {cases.map((draft, at) => (
        <fieldset class="case">
          <legend>Case {at + 1}</legend>
          {(Object.keys(labels) as (keyof DraftCase)[]).map((name) => (
            <Field
              label={labels[name]}
              rows={2}
              value={draft[name]}
              onValue={(value) => onCases(cases.with(at, { ...draft, [name]: value }))}
            />
          ))}
        </fieldset>
      ))}
      <p class="actions">
        <button type="button" class="small" onClick={() => onCases([...cases, emptyCase])}>
          <Icon name="plus" /> Add a case
        </button>
        <span class="muted">A fix is verified only against an expected output. Blank cases are left out.</span>
      </p>
    </div>
  );
}
