import type { FileChange } from "../../patch/change.ts";
import type { Program } from "../../referee/snippet/judge.ts";
import { type Case, snippetFile } from "../../runners/snippet/cases.ts";
import { limits } from "../../runners/snippet/limits.ts";
import { SetupError } from "../../support/errors.ts";
import { withoutBom } from "../../support/user-file.ts";
import { looksLikeNotebook, Notebook, placeInCells } from "../../target/notebook.ts";
import { withText } from "../../target/snapshot.ts";
import type { SnippetRequest } from "./schemas.ts";

/** A script or a notebook, as it was given and as it runs. */
export class Source {
  readonly text: string;
  readonly notebook: Notebook | undefined;
  readonly program: Program;
  /** As proposers and patches see it. */
  readonly script: string;

  constructor(text: string, what: string) {
    refuseOver(text, limits.notebookBytes, what);
    this.text = text;
    this.notebook = looksLikeNotebook(text) ? new Notebook(text, what) : undefined;
    this.script = this.notebook?.code ?? text;
    refuseOver(this.script, limits.sourceBytes, this.notebook ? `The code in ${what}` : what);
    this.program = this.programOf(this.script);
  }

  get extension(): string {
    return this.notebook ? ".ipynb" : ".py";
  }

  programOf(script: string): Program {
    const code = withoutBom(script).replace(/\r\n?/g, "\n");
    return { code, place: (line) => (this.notebook ? placeInCells(code, line) : `line ${line}`) };
  }

  /** What the user would save, with this script in it. */
  with(script: string): string | undefined {
    return this.notebook ? this.notebook.with(script) : script;
  }

  changesTo(script: string): FileChange[] {
    const [before, after] = [this.script, script].map((text) => withText(undefined, text));
    return script === this.script ? [] : [{ path: snippetFile, before, after }];
  }
}

export interface PinnedSnippet {
  readonly original: Source;
  readonly candidate: Source | undefined;
  /** With none given, one that has no input and expects nothing. */
  readonly cases: readonly Case[];
}

export function pinSnippet({
  original_code,
  candidate_code,
  reported_error,
  test_cases,
}: SnippetRequest): PinnedSnippet {
  if (original_code.trim() === "")
    throw new SetupError("usage_error", "The snippet is empty. Give the broken program.");
  refuseOver(reported_error ?? "", limits.textBytes, "reported_error");
  const original = new Source(original_code, "original_code");
  const candidate = typeof candidate_code === "string" ? new Source(candidate_code, "candidate_code") : undefined;
  const fits = candidate?.notebook
    ? original.notebook
    : original.with(candidate?.script ?? original.script) !== undefined;
  if (!fits) {
    throw new SetupError(
      "usage_error",
      "One of the original and the candidate is a notebook. Give both in one form, or put each code cell under a line `# %% cell N`, with its magics as the diff of a run shows them.",
    );
  }
  return { original, candidate, cases: casesFrom(test_cases?.length ? test_cases : [{ name: "run" }]) };
}

export function casesFrom(given: NonNullable<SnippetRequest["test_cases"]>): Case[] {
  if (given.length > limits.cases)
    throw new SetupError("input_too_large", `${given.length} cases are over the limit of ${limits.cases}. Give fewer.`);
  const names = new Set<string>();
  return given.map(({ name: wanted, stdin, expected_stdout, test_code }, at) => {
    let name = wanted || `case ${at + 1}`;
    while (names.has(name)) name += ` (${at + 1})`;
    names.add(name);
    for (const [field, text] of Object.entries({ stdin, expected_stdout, test_code }))
      refuseOver(text ?? "", limits.textBytes, `The ${field} of case ${at + 1}`);
    // A terminal never hands a program a carriage return.
    return {
      name,
      stdin: stdin?.replaceAll("\r\n", "\n") ?? "",
      expected: expected_stdout ?? undefined,
      epilogue: test_code || undefined,
    };
  });
}

function refuseOver(text: string, mostBytes: number, what: string): void {
  const bytes = Buffer.byteLength(text);
  if (bytes > mostBytes)
    throw new SetupError(
      "input_too_large",
      `${what} has ${bytes} bytes, over the limit of ${mostBytes}. Cut it down to the part that fails.`,
    );
}
