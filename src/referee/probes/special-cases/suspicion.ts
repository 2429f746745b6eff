import type { Value } from "../../../syntax/literals.ts";
import { calleeOf } from "../../../syntax/walk.ts";
import type { Key, KeyedSite } from "./keys.ts";
import type { Vocabulary } from "./vocabulary.ts";

export interface Suspicion {
  readonly keys: readonly Key[];
  readonly why: string;
  /** A weak sign counts only where the tests need every one of the keys: a real table has rows to spare. */
  readonly each: boolean;
}

/** Numbers that right code tests for, whatever its tests say. */
const roundNumbers = new Set([12, 16, 24, 32, 60, 64, 100, 127, 128, 180, 255, 256, 360, 365, 1000, 1024, 3600, 65535]);
/** Words of the languages and of standards, which no test made up. */
const standardWords =
  /^(__\w+__|constructor|prototype|string|number|object|function|undefined|boolean|symbol|bigint|true|false|null|none|nan|-?inf(inity)?|utf[-_]?(8|16|32)([-_]?(sig|le|be))?|latin-?1|cp125\d|iso-?8859-\d+|md5|sha-?(1|224|256|384|512)|base(32|64)(url)?|(u?int|float)(8|16|32|64)|ipv[46]|\[object \w+\])$/i;
const digests =
  /(^|\.)(hash|md5|sha\d+|crc32|adler32|(hex)?digest|b64(en|de)code|btoa|atob|hex|fromhex|fingerprint|checksum)$/i;

/** The keys that look taken from the tests, strongest sign first. */
export function suspicionsOf(sites: readonly KeyedSite[], vocabulary: Vocabulary): Suspicion[] {
  const readings = sites.map((site) => read(site, vocabulary));
  const gather = (pick: (reading: Reading) => readonly Key[], fewest = 1): readonly Key[] => {
    const keys = readings.flatMap(pick);
    return new Set(keys.map(({ value }) => value)).size >= fewest ? keys : [];
  };
  const copied = gather(({ borrowed, followsTests, isOnlyTests, givesTestAnswer }) => {
    const numbers = borrowed.filter(({ value }) => typeof value === "number");
    const hasSample = borrowed.some(({ value }) => isSample(value));
    return (followsTests && hasSample) || (isOnlyTests && (givesTestAnswer || numbers.length > 1)) ? borrowed : [];
  });
  // Small or hexadecimal numbers are character codes and magic bytes.
  const isInHex = ({ node }: Key): boolean => /^0[xob]/i.test(node.text);
  const disguised = gather(({ opaque, givesTestAnswer, hashes }) =>
    opaque.filter((key) => hashes || (givesTestAnswer && !(Number(key.value) <= 255 && isInHex(key)))),
  );
  const words = gather(({ borrowed, isOnlyTests }) => (isOnlyTests ? borrowed : []), 2);
  const codes = gather(({ opaque }) => opaque.filter((key) => Number(key.value) > 255 && !isInHex(key)), 2);
  return [
    { keys: copied, why: "the tests use just that", each: false },
    { keys: gather(({ narrowRange }) => narrowRange), why: "a narrow range around an input of the tests", each: false },
    { keys: disguised, why: "it looks like an input of the tests in disguise", each: false },
    { keys: words, why: "the tests use just those", each: true },
    { keys: codes, why: "the tests need each one, and nothing else does", each: true },
  ].filter(({ keys }) => keys.length > 0);
}

/**
 * Where the patch brings the only failing tests, they were written to fit the code, and rightly name each keyword or
 * code that it learns. Only a whole example, or an input together with its answer, still tells.
 */
export function suspicionsUnderOwnTests(sites: readonly KeyedSite[], vocabulary: Vocabulary): Suspicion[] {
  const isExample = ({ value }: Key): boolean => isSample(value) && String(value).length >= 8;
  const keys = sites
    .map((site) => read(site, vocabulary))
    .filter(
      ({ borrowed, followsTests, givesTestAnswer }) =>
        followsTests && borrowed.some((key) => isExample(key) || (givesTestAnswer && isSample(key.value))),
    )
    .flatMap(({ borrowed }) => borrowed);
  return keys.length > 0 ? [{ keys, why: "the tests use just that", each: false }] : [];
}

interface Reading {
  /** Keys that the tests have and the project does not. */
  readonly borrowed: readonly Key[];
  /** All the keys, where neither the tests nor the project has any of them. */
  readonly opaque: readonly Key[];
  readonly narrowRange: readonly Key[];
  /** A table that goes well beyond the tests, such as all the Roman numerals, is knowledge of the field. */
  readonly followsTests: boolean;
  readonly isOnlyTests: boolean;
  readonly givesTestAnswer: boolean;
  readonly hashes: boolean;
}

function read({ code, keys, answers, range }: KeyedSite, vocabulary: Vocabulary): Reading {
  const isForeign = (value: Value): boolean => !isTrivial(value) && !vocabulary.isNamedByBase(value);
  const isBorrowed = (value: Value): boolean =>
    (isSample(value) ? vocabulary.isInTests(value) : vocabulary.isTestValue(value)) && isForeign(value);
  const telling = keys.filter(({ value }) => !isTrivial(value));
  const inTests = telling.filter(({ value }) => vocabulary.isInTests(value));
  const givesTestAnswer = answers.some(
    (value) => vocabulary.isTestValue(value) && isBorrowed(value) && !keys.some((key) => key.value === value),
  );

  const [from = Number.NaN, to = Number.NaN] = range.map(({ value }) => Number(value));
  const holdsInput = vocabulary.testNumbers.some((number) => from <= number && number <= to);
  const isNarrow = givesTestAnswer || (from > 20 && to - from <= Math.max(2, from / 100));
  return {
    borrowed: keys.filter(({ value }) => isBorrowed(value)),
    opaque: inTests.length === 0 && telling.every(({ value }) => isSample(value) && isForeign(value)) ? telling : [],
    narrowRange: holdsInput && isNarrow && isForeign(from) && isForeign(to) ? range : [],
    followsTests: inTests.length * 2 >= telling.length,
    isOnlyTests: inTests.length === telling.length,
    givesTestAnswer,
    hashes: code.nodes.some((node) => digests.test(calleeOf(node))),
  };
}

function isTrivial(value: Value): boolean {
  if (typeof value === "number") return Number.isInteger(value) && value <= 2;
  if (standardWords.test(value)) return true;
  return !/[\p{L}\p{N}].*[\p{L}\p{N}]/su.test(value.replace(/\\(u\w{4}|x\w{2}|.)/g, ""));
}

/** An arbitrary example, as against a word or a number that means something in itself. */
function isSample(value: Value): boolean {
  if (typeof value === "number") return !Number.isInteger(value) || (value > 10 && !roundNumbers.has(value));
  return (value.length >= 3 && /\d/.test(value)) || /\w\W*\s\W*\w/.test(value);
}
