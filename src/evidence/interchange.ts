import { create } from "xmlbuilder2";
import { verdictOfCode } from "../referee/reasons.ts";
import { groupBy, unique } from "../support/collections.ts";
import { firstLine, printable } from "../support/text.ts";
import { version } from "../support/version.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";

const levels = {
  inconclusive: "error",
  rejected: "error",
  needs_review: "warning",
  unproven: "note",
  verified: "none",
} as const;

/** The reasons as SARIF 2.1.0, for code scanning tools. */
export function sarifOf({ reasons, target }: RunRecord): object {
  const findings = reasons.filter(({ code }) => verdictOfCode(code) !== "verified");
  const results = findings.map(({ code, message, file, line }) => {
    const uri = `${target?.repository.prefix ?? ""}${file}`.split("/").map(encodeURIComponent).join("/");
    const physicalLocation = { artifactLocation: { uri }, ...(line && { region: { startLine: line } }) };
    // In SARIF, square brackets in a message make a link.
    const text = message.replace(/[\\[\]]/g, "\\$&");
    return {
      ruleId: code,
      level: levels[verdictOfCode(code)],
      message: { text },
      ...(file && { locations: [{ physicalLocation }] }),
    };
  });
  const rules = unique(findings.map(({ code }) => code)).map((id) => ({ id }));
  return { version: "2.1.0", runs: [{ tool: { driver: { name: "patchwarden", version, rules } }, results }] };
}

/** The public tests as JUnit XML, with the verdict as one more case: green tests alone do not make a fix. */
export function junitOf(record: RunRecord): string {
  const runs = candidateInFocus(record)?.ruling.runs;
  const run = record.candidates.length > 0 ? (runs?.whole ?? runs?.judged) : record.referee?.baseline.run;
  const isAccepted = record.verdict === "verified" || record.verdict === "unproven";
  const message = record.reasons.map(({ code, message }) => `${code}: ${message}`).join("\n");
  const verdict = {
    id: `verdict: ${record.verdict}`,
    file: "patchwarden",
    outcome: isAccepted ? "passed" : "failed",
    message,
    durationMs: 0,
  };
  const cases = [
    verdict,
    ...(run?.results ?? []).filter(({ kind, outcome }) => kind === "test" || outcome !== "passed"),
  ];

  const root = create({ version: "1.0", encoding: "UTF-8", invalidCharReplacement: "\ufffd" }).ele("testsuites");
  for (const [file, tests] of groupBy(cases, (test) => test.file)) {
    const failures = tests.filter(({ outcome }) => outcome === "failed").length;
    const skipped = tests.filter(({ outcome }) => outcome !== "passed").length - failures;
    const suite = root.ele("testsuite", { name: asXmlText(file), tests: tests.length, failures, skipped });
    for (const { id, outcome, message, durationMs } of tests) {
      const element = suite.ele("testcase", {
        classname: asXmlText(file),
        name: asXmlText(id),
        time: (durationMs / 1000).toFixed(3),
      });
      if (outcome === "passed") continue;
      element
        .ele(outcome === "failed" ? "failure" : "skipped", { message: asXmlText(firstLine(message)) })
        .txt(asXmlText(message));
    }
  }
  return `${root.end({ prettyPrint: true })}\n`;
}

/** The builder leaves anything that looks like an entity as it is. */
function asXmlText(text: string): string {
  return printable(text).replaceAll("&", "&amp;");
}
