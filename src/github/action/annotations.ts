import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { RunResult } from "../../evidence/result.ts";
import type { Annotation } from "./step.ts";

interface Finding {
  readonly ruleId: string;
  readonly level: "error" | "warning" | "note";
  readonly message: { readonly text: string };
  readonly locations: readonly {
    readonly physicalLocation: { artifactLocation: { uri: string }; region?: { startLine: number } };
  }[];
}

/** The run's SARIF has already found each reason its place. */
export function annotationsOf({ out }: RunResult): Annotation[] {
  const findings: Finding[] = JSON.parse(readFileSync(join(out, "findings.sarif"), "utf8")).runs[0].results;
  return findings.map(({ ruleId, level, message, locations: [first] }) => {
    // What is true of the whole pull request belongs on no file.
    const place = level === "note" ? undefined : first?.physicalLocation;
    return {
      level: level === "note" ? "notice" : level,
      title: `patchwarden: ${ruleId}`,
      message: message.text.replace(/\\([\\[\]])/g, "$1"),
      file: place && decodeURIComponent(place.artifactLocation.uri),
      line: place?.region?.startLine,
    };
  });
}
