import { toJson } from "../../support/json.ts";
import { shorten } from "../../support/text.ts";
import type { Outcome } from "./outcome.ts";
import type { Execute, Run } from "./runtime.ts";

/** What the code is called wherever a proposer or a patch sees it. */
export const snippetFile = "snippet.py";
export const casesFile = "cases.json";

export interface Case {
  readonly name: string;
  readonly stdin: string;
  /** Absent: only that the program ends without an error. */
  readonly expected?: string;
  /** Lines that call the snippet's functions and print what they answer. */
  readonly epilogue?: string;
}

/** In the form that `--cases` reads. */
export function casesAsJson(cases: readonly Case[]): string {
  return toJson(
    cases.map(({ name, stdin, expected, epilogue }) => ({
      name,
      stdin,
      expected_stdout: expected,
      test_code: epilogue,
    })),
  );
}

/** Picks the fields one by one, so that the expected output stays in this process. */
export function runCase(
  execute: Execute,
  code: string,
  { stdin, epilogue }: Case,
  how: Pick<Run, "steps" | "traced"> = {},
): Promise<Outcome> {
  return execute({ code, stdin, epilogue, ...how });
}

/** Less what nobody sees: the kind of line ending, and white space at the very end. */
export function comparable(output: string): string {
  return output.replaceAll("\r\n", "\n").trimEnd();
}

export function passes({ expected }: Case, { error, stdout }: Outcome): boolean {
  return !error && (expected === undefined || comparable(stdout) === comparable(expected));
}

/** Enough for a program that does the work of this run in another way, and far short of waiting for a loop. */
export function stepsLike({ steps, stop }: Outcome): number {
  return 300_000 + (stop ? 0 : 10 * steps);
}

export function quoted(text: string): string {
  return JSON.stringify(shorten(text, 120));
}

/** `printed "4" where "5" was expected`, for the first line that differs. */
export function mismatchIn({ expected = "" }: Case, { stdout }: Outcome): string {
  const [got = [], wanted = []] = [stdout, expected].map((text) => comparable(text).split("\n"));
  const differing = wanted.findIndex((line, at) => line !== got[at]);
  const at = differing < 0 ? wanted.length : differing;
  const show = (line: string | undefined): string => (line === undefined ? "nothing more" : quoted(line));
  const where = at > 0 ? ` on line ${at + 1} of its output` : "";
  return `printed ${stdout === "" ? "nothing" : show(got[at])}${where} where ${show(wanted[at])} was expected`;
}
