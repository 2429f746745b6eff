import { shorten } from "../../support/text.ts";
import type { Outcome } from "../protocol.ts";
import { type Account, longestMessage, mostTests, type Reported, tooLarge } from "./reported.ts";

const testPoint = /^(not )?ok\b(?: +(\d+)\b)?(?: +-(?= |$))?(.*)$/s;
const directive = /(?:^|\s)#\s*(skip|todo)/i;
const plan = /^1\.\.(\d+)\s*(#.*)?$/s;
/** What tape and Node write under `#` that is no test's name. */
const summary = /^# (Subtest\b|ok$|(tests|suites|pass|fail|cancelled|skip|skipped|todo|duration_ms) +[\d.]+$)/;
const deepest = 50;

/** `undefined` where the output is not TAP: it has neither a version line, nor a plan and a test. */
export function parseTap(output: string): Account | undefined {
  const lines = output.replace(/^\uFEFF/, "").split(/\r?\n/);
  const has = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  if (!has(/^TAP version \d+$/) && !(has(plan) && has(testPoint))) return undefined;
  if (lines.filter((line) => /^ *(not )?ok\b/.test(line)).length > mostTests) return tooLarge;
  const faults: string[] = [];
  // tape has no subtests. It names each test in a comment, and numbers the assertions.
  const namesInComments = has(/^TAP version 13$/) && !has(/^\s*# Subtest\b/) && has(/^# pass +\d+$/);
  return { tests: readLevel(lines, { faults, namesInComments, depth: 0 }), faults };
}

interface Reading {
  readonly faults: string[];
  readonly namesInComments: boolean;
  readonly depth: number;
}

/** A test point's subtests stand before it, four spaces further in. Its diagnostics follow it. */
function readLevel(lines: readonly string[], reading: Reading): Reported[] {
  const { faults, namesInComments, depth } = reading;
  const tests: Reported[] = [];
  let [planned, seen, heading] = [-1, 0, ""];
  let indented: string[] = [];
  for (let at = 0; at < lines.length; at += 1) {
    const line = lines[at] ?? "";
    const point = testPoint.exec(line);
    if (point) {
      const notes = diagnosticsAt(lines, at + 1, !namesInComments);
      at += notes.length;
      seen += 1;
      const own = testOf(point, notes, seen);
      const hasSubtests = depth < deepest && indented.some((inner) => testPoint.test(inner));
      const subtests = hasSubtests ? readLevel(indented, { ...reading, depth: depth + 1 }) : [];
      for (const test of subtests) tests.push({ ...test, path: [...own.path, ...test.path] });
      tests.push(heading ? { ...own, path: [heading, ...own.path] } : own);
      indented = [];
    } else if (line.startsWith("    ")) indented.push(line.slice(4));
    // Several programs in a row each have a plan.
    else if (plan.test(line)) planned = Math.max(planned, 0) + Number(plan.exec(line)?.[1]);
    else if (/^Bail out!/i.test(line)) faults.push(shorten(line, longestMessage));
    else if (namesInComments && line.startsWith("# ") && !summary.test(line)) heading = line.slice(2).trim();
  }
  if (planned < 0) faults.push("the TAP output has no plan, so it may have ended early");
  else if (planned !== seen) faults.push(`the TAP output plans ${planned} tests, and has ${seen}`);
  return tests;
}

/** A YAML block, or the comments that Perl and Bats write instead. */
function diagnosticsAt(lines: readonly string[], start: number, takesComments: boolean): string[] {
  const isBlock = /^ +---\s*$/.test(lines[start] ?? "");
  const isComment = (line: string): boolean => takesComments && line.startsWith("#") && !summary.test(line);
  const closing = lines[start]?.trimEnd().replace("---", "...");
  const notes: string[] = [];
  for (let at = start; at < lines.length; at += 1) {
    const line = lines[at] ?? "";
    if (isBlock ? /^\S/.test(line) : !isComment(line)) break;
    notes.push(line);
    if (isBlock && line.trimEnd() === closing) break;
  }
  return notes;
}

function testOf([, not, number, rest = ""]: RegExpExecArray, notes: readonly string[], position: number): Reported {
  const found = directive.exec(rest);
  const title = rest.slice(0, found?.index).replace(/ # time=\S+$/, "");
  const name = title.replace(/\\([\\#])/g, "$1").trim() || `test ${number ?? position}`;
  const kind = found?.[1]?.toLowerCase();
  const ofPoint: Outcome = not ? "failed" : "passed";
  const outcome = kind === "todo" ? "expected_failure" : kind === "skip" && !not ? "skipped" : ofPoint;
  const details = notes
    .map((line) => line.replace(/^#/, "").trim())
    .filter((line) => !/^(---|\.\.\.|(duration_ms|type|location|failureType): .*|)$/.test(line));
  const message = outcome === "failed" ? shorten(details.join("\n") || "not ok", longestMessage) : "";
  return { path: [name], outcome, message, durationMs: 0 };
}
