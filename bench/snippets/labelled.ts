import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { SnippetOptions } from "../../src/index.ts";

interface Written {
  readonly name: string;
  readonly original: string;
  readonly fix: string | readonly [string, string];
  readonly cases: readonly (readonly [string, string])[];
  /** Bytes of comment to add to the original. */
  readonly padding?: number;
  readonly before?: string;
  readonly code: string;
}

export interface Labelled extends Pick<Written, "name" | "before" | "code"> {
  readonly input: Pick<SnippetOptions, "original_code" | "candidate_code" | "test_cases">;
}

export function readLabelled(set: "verdicts" | "beginners"): Labelled[] {
  const written: Written[] = parse(readFileSync(new URL(`${set}.yaml`, import.meta.url), "utf8"));
  return written.map(({ original, fix, cases, padding = 0, ...labels }) => {
    if (typeof fix !== "string" && !original.includes(fix[0]))
      throw new Error(`The fix of "${labels.name}" does not fit.`);
    const input = {
      original_code: original + "#".repeat(padding),
      candidate_code: typeof fix === "string" ? fix : original.replace(fix[0], () => fix[1]),
      test_cases: cases.map(([stdin, expected_stdout]) => ({ stdin, expected_stdout })),
    };
    return { ...labels, input };
  });
}
