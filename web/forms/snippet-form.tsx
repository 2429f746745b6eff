import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Client } from "../api/client.ts";
import { Fold } from "../parts/section.tsx";
import { CaseFields, casesOf, type DraftCase, emptyCase } from "./case-fields.tsx";
import { Field } from "./field.tsx";
import { ifGiven, JobForm } from "./job-form.tsx";
import { Attached, asText, Upload, type Uploaded } from "./upload.tsx";

const example = {
  code: 'numbers = [int(word) for word in input().split()]\ntotal = 0\nfor at in range(len(numbers) + 1):\n    total += numbers[at]\nprint("Total:", total)\n',
  cases: [
    { ...emptyCase, stdin: "3 4 8\n", expected_stdout: "Total: 15\n" },
    { ...emptyCase, stdin: "10 -2\n", expected_stdout: "Total: 8\n" },
  ],
};

const typed = (content: string): Uploaded => ({ name: "", content });

export function SnippetForm({ client }: { client: Client }): VNode {
  const [original, setOriginal] = useState(typed(""));
  const [candidate, setCandidate] = useState(typed(""));
  const [reported, setReported] = useState("");
  const [cases, setCases] = useState<readonly DraftCase[]>([emptyCase]);
  const input = {
    original_code: original.content,
    candidate_code: ifGiven(candidate.content),
    reported_error: ifGiven(reported),
    test_cases: casesOf(cases),
  };
  const fillIn = (): void => {
    setOriginal(typed(example.code));
    setCases(example.cases);
  };
  return (
    <JobForm client={client} kind="snippet" input={input} action={input.candidate_code ? "Judge my fix" : "Find a fix"}>
      <Program
        label="Python that fails"
        upload="Upload a file or notebook"
        required
        file={original}
        onFile={setOriginal}
      >
        {original.content === "" && (
          <button type="button" class="small quiet" onClick={fillIn}>
            Use an example
          </button>
        )}
      </Program>
      <CaseFields cases={cases} onCases={setCases} />
      <Fold title="Add the error that you saw, or a fix of your own">
        <Field label="The error that you saw" rows={2} value={reported} onValue={setReported} />
        <Program
          label="The whole program with your fix"
          upload="Upload the fix"
          file={candidate}
          onFile={setCandidate}
        />
      </Fold>
    </JobForm>
  );
}

interface ProgramProps {
  readonly label: string;
  readonly upload: string;
  readonly required?: boolean;
  readonly file: Uploaded;
  readonly onFile: (file: Uploaded) => void;
  readonly children?: VNode | false;
}

/** A notebook is megabytes of JSON, so it is held and not shown. */
function Program({ label, upload, required, file, onFile, children }: ProgramProps): VNode {
  if (file.name.endsWith(".ipynb")) return <Attached name={file.name} onRemove={() => onFile(typed(""))} />;
  return (
    <Field label={label} rows={10} required={required} value={file.content} onValue={(text) => onFile(typed(text))}>
      {children}
      <Upload label={upload} accept=".py,.ipynb" read={asText} onFile={onFile} />
    </Field>
  );
}
