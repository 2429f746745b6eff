import { unique } from "../../support/collections.ts";
import { shorten } from "../../support/text.ts";
import { parseXml, withoutProlog, type XmlElement } from "../../support/xml.ts";
import type { Outcome } from "../protocol.ts";
import { type Account, longestMessage, type Reported } from "./reported.ts";

/** A test that passed only when Surefire or nextest ran it again has one of the last two, and is no pass. */
const failures = /^(failure|error|(flaky|rerun)(Failure|Error))$/;
/** What pytest, JUnit 4, Gradle, gotestsum and jest-junit make up a test for, where tests could not be loaded. */
const standIn = /^(|initializationError|TestMain|\[(build|setup) failed\]|Test suite failed to run)$/;

/** Each takes over a kilobyte while the report is read. */
const mostNodes = 600_000;

export function looksLikeJunit(text: string): boolean {
  return /^<(testsuites?\b|!DOCTYPE testsuite)/.test(withoutProlog(text));
}

/** Throws where the text is no JUnit report. */
export function parseJunit(xml: string): Account {
  if ((xml.match(/<[^/]|=\s{0,9}["']/g)?.length ?? 0) > mostNodes)
    throw new Error(`it has over ${mostNodes} elements and attributes. Have the command write several smaller ones`);
  const root = parseXml(xml);
  if (!/^testsuites?$/.test(root.name)) throw new Error(`its root is <${root.name}>, not <testsuite>`);
  const tests: Reported[] = [];
  const faults: string[] = [];

  const visit = (element: XmlElement, suites: readonly string[], inheritedFile: string | undefined): void => {
    const { name = "", file = inheritedFile } = element.attributes;
    if (element.name === "testcase") {
      const test = { path: pathOf(element, suites), ...endingOf(element), durationMs: durationOf(element), file };
      if (test.outcome === "failed" && standsForLoading(element))
        faults.push(`${test.path.join(" ")}: ${test.message}`);
      else tests.push(test);
    } else if (failures.test(element.name)) {
      faults.push(`${suites.join(" ")}: ${messageOf(element)}`);
    } else if (/^testsuites?$/.test(element.name)) {
      const inner = element.name === "testsuite" ? [...suites, name] : suites;
      for (const child of element.children) visit(child, inner, file);
    }
  };
  visit(root, [], undefined);
  return { tests, faults };
}

/** Some writers repeat the test's name as its class, and Node calls every class `test`. Then the suites say more. */
function pathOf({ attributes }: XmlElement, suites: readonly string[]): string[] {
  const [name = "", classname = ""] = [attributes.name, attributes.classname].map((text) => text?.trim());
  const around = ["", "test", name].includes(classname)
    ? unique(suites).filter((suite) => suite !== name)
    : [classname.replace(/^\.\//, "")];
  return [...around, name].filter(Boolean);
}

function endingOf({ attributes, children }: XmlElement): { outcome: Outcome; message: string } {
  const failure = children.find(({ name }) => failures.test(name));
  const skip = children.find(({ name }) => name === "skipped");
  const status = `${attributes.status} ${attributes.result}`;
  if (skip && /^(pytest\.xfail|todo)$/.test(skip.attributes.type ?? ""))
    return { outcome: "expected_failure", message: messageOf(skip) };
  if (failure) return { outcome: "failed", message: messageOf(failure) };
  if (/\b(fail|failed|error)\b/i.test(status)) return { outcome: "failed", message: "failed" };
  if (skip || /\b(notrun|disabled|skipped|suppressed|ignored|pending)\b/i.test(status))
    return { outcome: "skipped", message: skip ? messageOf(skip) : "" };
  return { outcome: "passed", message: "" };
}

/** Such a test is gone once the fault is mended, which must not look like a test that was taken away. */
function standsForLoading({ attributes: { name = "", classname }, children }: XmlElement): boolean {
  const isFileOrClass = name === classname && /^[\w$/-]+(\.[\w$-]+)+$/.test(name);
  return (
    standIn.test(name.trim()) ||
    isFileOrClass ||
    children.some(({ attributes }) => attributes.message === "collection failure")
  );
}

function messageOf({ name, attributes: { message = "", type }, text }: XmlElement): string {
  const said = text.startsWith(message) ? text : `${message}\n${text}`.trim();
  return shorten(said || type || name, longestMessage);
}

function durationOf({ attributes: { time = "" } }: XmlElement): number {
  const seconds = Number(time.replaceAll(",", time.includes(".") ? "" : "."));
  return Number.isFinite(seconds) && seconds > 0 ? Math.round(seconds * 1000) : 0;
}
