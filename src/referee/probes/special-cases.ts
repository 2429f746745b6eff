import { unique } from "../../support/collections.ts";
import { listSome, shorten } from "../../support/text.ts";
import type { Value } from "../../syntax/literals.ts";
import { calleeOf, replaceNodes } from "../../syntax/walk.ts";
import { withText } from "../../target/snapshot.ts";
import type { Reason } from "../reasons.ts";
import type { AddedCode } from "../screen/added-code.ts";
import { type Key, type KeyedSite, keyedSites } from "./keys.ts";
import { greenFiles, type ProbeResult, type Subject, turnedRed } from "./subject.ts";
import { type Vocabulary, vocabularyOf } from "./vocabulary.ts";

/** Numbers that right code tests for, whatever its tests say. */
const roundNumbers = new Set([
  10, 12, 16, 24, 32, 60, 64, 100, 127, 128, 180, 255, 256, 360, 365, 1000, 1024, 3600, 65535,
]);
const digests =
  /(^|\.)(hash|md5|sha\d+|crc32|adler32|(hex)?digest|b64(en|de)code|btoa|atob|hex|fromhex|fingerprint|checksum)$/i;

/**
 * Finds new branches and tables that are keyed on the tests' own inputs. Then it moves each key to a value close by:
 * if the tests go red, the fix holds for exactly those inputs, and their neighbours keep the bug.
 */
export async function specialCaseProbe(subject: Subject): Promise<ProbeResult> {
  const sites = subject.code.map((code) => ({ code, sites: keyedSites(code) })).filter((one) => one.sites.length > 0);
  const vocabulary = sites.length > 0 ? await vocabularyOf(subject) : undefined;
  const suspects = sites
    .map(({ code, sites }) => ({
      code,
      keys: unique(sites.flatMap((site) => (vocabulary ? suspectKeys(site, code, vocabulary) : []))),
    }))
    .filter(({ keys }) => keys.length > 0);
  const [first] = suspects;
  if (!first?.keys[0]) return { probe: "special_cases", runs: 0, reasons: [], notes: [] };

  const moved = suspects.map(({ code, keys }) => {
    const replacements = [
      ...new Map(keys.map((key) => [key.node, { node: key.node, text: neighbourOf(key) }])).values(),
    ];
    return { path: code.file, after: withText(subject.patched.read(code.file), replaceNodes(code.text, replacements)) };
  });
  const [red] = turnedRed(subject, await subject.run(subject.patched.with(moved), greenFiles(subject)));
  const shown = listSome(unique(suspects.flatMap(({ keys }) => keys.map(({ node }) => shorten(node.text, 40)))));
  const place = { file: first.code.file, line: first.keys[0].node.line };
  const message = `${place.file}:${place.line} singles out ${shown}, which the tests use and the project names nowhere else. The fix holds only for exactly those inputs.`;
  const reasons: Reason[] = red ? [{ code: "special_cased", ...place, test: red.id, message }] : [];
  return {
    probe: "special_cases",
    runs: 1,
    reasons,
    notes: red ? [] : [`The patch shares ${shown} with the tests, and works without.`],
  };
}

function suspectKeys({ keys, answers, ranges }: KeyedSite, code: AddedCode, vocabulary: Vocabulary): Key[] {
  const isForeign = (value: Value): boolean => !isTrivial(value) && !vocabulary.isNamedByBase(value);
  const isBorrowed = (value: Value): boolean =>
    (isDatum(value) ? vocabulary.isInTests(value) : vocabulary.isTestValue(value)) && isForeign(value);
  const borrowed = keys.filter(({ value }) => isBorrowed(value));
  const telling = keys.filter(({ value }) => !isTrivial(value));
  const givesTestAnswer = answers.some(
    (value) => vocabulary.isTestValue(value) && isBorrowed(value) && !keys.some((key) => key.value === value),
  );

  // A table that goes well beyond the tests, such as all the Roman numerals, is knowledge of the field.
  const followsTests = telling.filter(({ value }) => vocabulary.isInTests(value)).length * 2 >= telling.length;
  const isOnlyTests = telling.every(({ value }) => vocabulary.isInTests(value));
  const smallNumbers = borrowed.filter(({ value }) => typeof value === "number").length;
  if (followsTests && borrowed.some(({ value }) => isDatum(value))) return borrowed;
  if (isOnlyTests && borrowed.length > 0 && (givesTestAnswer || smallNumbers > 1)) return borrowed;

  // The key may be an input in disguise: its digest, its length, or a narrow range around it.
  const opaque = keys.filter(({ value }) => isDatum(value) && isForeign(value) && !vocabulary.isInTests(value));
  const hashes = code.nodes.some((node) => digests.test(calleeOf(node)));
  if (opaque.length > 0 && opaque.length === telling.length && (hashes || givesTestAnswer)) return opaque;
  const isNarrow = ([low, high]: readonly [Key, Key]): boolean => {
    const [from, to] = [Number(low.value), Number(high.value)];
    const holdsInput = vocabulary.testNumbers.some((number) => from <= number && number <= to);
    return (
      holdsInput &&
      isForeign(from) &&
      isForeign(to) &&
      (givesTestAnswer || (from > 20 && to - from <= Math.max(2, from / 100)))
    );
  };
  return ranges.filter(isNarrow).flat();
}

function isTrivial(value: Value): boolean {
  return typeof value === "number"
    ? Number.isInteger(value) && value <= 2
    : !/[\p{L}\p{N}].*[\p{L}\p{N}]/su.test(value.replace(/\\(u\w{4}|x\w{2}|.)/g, ""));
}

/** An arbitrary sample, as against a word or a number that means something in itself. */
function isDatum(value: Value): boolean {
  if (typeof value === "number") return !Number.isInteger(value) || (value > 10 && !roundNumbers.has(value));
  return (value.length >= 3 && /\d/.test(value)) || /\w\W*\s\W*\w/.test(value);
}

function neighbourOf({ node, value }: Key): string {
  if (node.type === "regex") return "/~~/";
  return typeof value === "number" ? String(value + Math.max(7, Math.ceil(value / 10))) : JSON.stringify(`${value}~`);
}
