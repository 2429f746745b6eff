import { join } from "node:path";
import { readInput } from "../../support/json.ts";
import { fromText } from "../markdown.ts";

export interface Prose {
  readonly cause: string | null;
  readonly notes: readonly string[];
}

/** In a run's folder, only the report has the cause and the notes. */
export function readProse(folder: string): Prose {
  return proseOf(readInput(join(folder, "report.md"), "the report").toString());
}

export function proseOf(report: string): Prose {
  const sections = new Map<string, string[]>();
  let section: string[] = [];
  let fence: string | undefined;
  for (const line of report.split("\n")) {
    // A fenced test or diff may hold what looks like a heading.
    if (fence) fence = line === fence ? undefined : fence;
    else if (line.startsWith("```")) fence = /^`+/.exec(line)?.[0];
    else if (line.startsWith("## ")) {
      section = [];
      sections.set(line.slice(3), section);
    } else if (line !== "") section.push(line);
  }
  const [cause] = sections.get("Cause") ?? [];
  return {
    cause: cause === undefined ? null : fromText(cause),
    notes: (sections.get("Notes") ?? []).map((item) => fromText(item.slice("- ".length))),
  };
}
