import { create } from "xmlbuilder2";
import type { TestResult } from "../runners/runner.ts";
import { firstLine, printable } from "../support/text.ts";
import { candidateInFocus, type RunRecord } from "./record.ts";
import { reportable } from "./tally.ts";

type TestCase = Pick<TestResult, "id" | "file" | "outcome" | "message" | "durationMs">;

/** The public tests, with the verdict as one more case: green tests alone do not make a fix. */
export function casesOf(record: RunRecord): TestCase[] {
  const runs = candidateInFocus(record)?.ruling.runs;
  const run =
    record.candidates.length > 0 ? (runs?.whole ?? runs?.judged ?? runs?.partial) : record.referee?.baseline.run;
  const verdict: TestCase = {
    id: `verdict: ${record.verdict}`,
    file: "patchwarden",
    outcome: record.verdict === "verified" || record.verdict === "unproven" ? "passed" : "failed",
    message: record.reasons.map(({ code, message }) => `${code}: ${message}`).join("\n"),
    durationMs: 0,
  };
  // A failure that does not count against the patch must not turn a CI system's report red.
  const asides = new Map(record.referee?.setAside.map(({ test, cause }) => [test, cause]));
  const tests = reportable(run?.results ?? []).map(
    (test): TestCase =>
      test.outcome === "failed" && asides.has(test.id)
        ? { ...test, outcome: "skipped", message: `Set aside (${asides.get(test.id)}): ${test.message}` }
        : test,
  );
  return [verdict, ...tests];
}

export function junitOf(cases: readonly TestCase[]): string {
  const root = create({ version: "1.0", encoding: "UTF-8", invalidCharReplacement: "\ufffd" }).ele("testsuites");
  for (const [file, tests] of Map.groupBy(cases, (test) => test.file)) {
    const failures = tests.filter(({ outcome }) => outcome === "failed").length;
    const skipped = tests.filter(({ outcome }) => outcome !== "passed").length - failures;
    const suite = root.ele("testsuite", { name: asXmlText(file), tests: tests.length, failures, skipped });
    for (const { id, outcome, message, durationMs } of tests) {
      const time = (durationMs / 1000).toFixed(3);
      const element = suite.ele("testcase", { classname: asXmlText(file), name: asAttribute(id), time });
      if (outcome === "passed") continue;
      element
        .ele(outcome === "failed" ? "failure" : "skipped", { message: asAttribute(firstLine(message)) })
        .txt(asXmlText(message));
    }
  }
  return `${root.end({ prettyPrint: true })}\n`;
}

/** The builder leaves anything that looks like an entity as it is. */
function asXmlText(text: string): string {
  return printable(text).replaceAll("&", "&amp;");
}

/** A parser reads a bare tab or newline in an attribute as a space. */
function asAttribute(text: string): string {
  return asXmlText(text).replaceAll("\t", "&#9;").replaceAll("\n", "&#10;");
}
