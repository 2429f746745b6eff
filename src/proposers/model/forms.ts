import { z } from "zod";
import { reasonList, wholeFiles } from "../whole-files.ts";

/** How a model is asked to answer. The words repeat the schema, since a local server holds a model to it unseen. */
export interface Form {
  readonly schema: z.ZodType;
  readonly words: string;
}

export const action = z.enum(["fix", "read_files", "test_is_wrong", "cannot_fix"]);
export const edit = z.object({ path: z.string(), search: z.string(), replace: z.string() });
export const paths = z.array(z.string());

const about = {
  cause: "why the tests fail, in one or two sentences that a beginner can follow.",
  action:
    '"fix"; "read_files" to see more first; "test_is_wrong" if a test contradicts the issue, the documents or another test; "cannot_fix" if you find no honest fix. For those two, give your reason as the cause. Either is a better answer than a patch that games the tests.',
  edits:
    "[{path, search, replace}], the best way to change a file. Copy search from the file, with enough lines to match just one place.",
  files: "[{path, content}], for whole files. A null content deletes one.",
  diff: "a unified diff, if you prefer it to edits.",
  read: "the paths that you want to see; path:FIRST-LAST for a range of lines.",
  reasons: "[{duty, reason}]: for each named duty, why your change keeps it.",
};

function formOf(fields: Partial<Record<keyof typeof about, z.ZodType>>, ...more: string[]): Form {
  const lines = Object.entries(about).flatMap(([name, text]) => (name in fields ? [`- ${name}: ${text}`] : []));
  const words = ["Answer with one JSON object. Leave empty what you do not need.", ...lines, ...more].join("\n");
  return { schema: z.object(fields), words };
}

/** The cause comes first, so that it is thought about first. */
export const fullForm: Form = formOf({
  cause: z.string(),
  action,
  edits: z.array(edit),
  files: wholeFiles,
  diff: z.string(),
  read: paths,
  reasons: reasonList,
});

const mostListedPaths = 200;
const example = {
  cause: "area() adds the sides, but an area is their product.",
  action: "fix",
  edits: [{ path: "shapes.py", search: "return width + height", replace: "return width * height" }],
  read: [],
};

/** A small model fills every field that it is given, edits the test that it was shown, and seldom stops by itself. */
export function shortForm(editable: readonly string[], hasDuties: boolean): Form {
  const path = editable.length > 0 && editable.length <= mostListedPaths ? z.enum(editable) : z.string();
  const fields = {
    cause: z.string().max(300),
    action,
    edits: z.array(edit.extend({ path })).max(4),
    read: paths.max(3),
    ...(hasDuties && { reasons: reasonList }),
  };
  return formOf(fields, `An answer for another project: ${JSON.stringify(example)}`);
}
