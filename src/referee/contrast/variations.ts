import type { Call, Value } from "../../runners/insight.ts";
import { inTurn, unique } from "../../support/collections.ts";
import type { Edits } from "./edits.ts";

/**
 * Arguments near those that the tests give. Nothing states a function's domain, so a variation keeps what all the seen
 * values have in common (sign, order, the length of a row), and says when it goes beyond what they show.
 */
export interface Variation {
  readonly args: readonly Value[];
  /** Whether a function that takes the seen arguments can be expected to take these. */
  readonly isOrdinary: boolean;
}

interface Place {
  readonly path: readonly number[];
  /** Shared by places that play the same part, such as the items of one list. */
  readonly role: string;
  readonly value: Value;
}

interface Setting {
  /** All that was seen in this role. */
  readonly seen: readonly Value[];
  /** Boundaries: the constants in the edits, and the call's other values and lengths. */
  readonly landmarks: Edits["constants"];
}

const mostLandmarks = 12;

/** The call itself, then calls that differ from it in one place. `peers` are all the seen calls of that function. */
export function variationsOf(call: Call, peers: readonly Call[], constants: Edits["constants"]): Variation[] {
  const places = placesIn(call.args);
  const byRole = Map.groupBy(
    peers.flatMap(({ args }) => placesIn(args)),
    ({ role }) => role,
  );
  const own = places.flatMap(({ value }) => numberIn(value) ?? [lengthOf(value) ?? [], stringIn(value) ?? []].flat());
  const landmarks = unique([...constants, ...own]).slice(0, mostLandmarks);
  const byPlace = places.map(({ path, role, value }) => {
    const seen = byRole.get(role)?.map((place) => place.value) ?? [value];
    return neighboursOf(value, role, { seen, landmarks })
      .map((next) => ({ args: replaced(call.args, path, next), isOrdinary: isWithinSeen(next, value, seen) }))
      .filter(({ args }) => placesIn(args).every((place) => keepsOrder(place, places, byRole.get(place.role) ?? [])));
  });
  return [{ args: call.args, isOrdinary: true }, ...inTurn(byPlace)];
}

function placesIn(
  values: readonly Value[],
  above: Omit<Place, "value"> = { path: [], role: "" },
  alike = false,
): Place[] {
  return values.flatMap((value, index) => {
    const place = { path: [...above.path, index], role: `${above.role}/${alike ? "*" : index}`, value };
    const parts = "parts" in value && value.kind !== "opaque" ? value.parts : [];
    return [place, ...placesIn(parts, place, value.kind === "list" || value.kind === "set")];
  });
}

function replaced(values: readonly Value[], [index, ...below]: readonly number[], next: Value): Value[] {
  return values.map((value, at) => {
    if (at !== index) return value;
    return below.length > 0 && "parts" in value ? { ...value, parts: replaced(value.parts, below, next) } : next;
  });
}

function neighboursOf(value: Value, role: string, setting: Setting): Value[] {
  switch (value.kind) {
    case "boolean":
      return [{ ...value, value: !value.value }];
    case "integer":
    case "float":
      return numbersNear(value.value, value.kind, setting).map((next) => ({ ...value, value: next }));
    case "string":
    case "bytes":
      return stringsNear(value.value, setting).map((next) => ({ ...value, value: next }));
    case "list":
    case "set": {
      const isRow = role.endsWith("*") && setting.seen.every((other) => lengthOf(other) === value.parts.length);
      return isRow ? [] : listsNear(value.parts).map((parts) => ({ ...value, parts }));
    }
    default:
      return [];
  }
}

function numbersNear(number: number, kind: "integer" | "float", { seen, landmarks }: Setting): number[] {
  const marks = landmarks.filter((mark) => typeof mark === "number");
  const beside = marks.flatMap((mark) => [mark + 1, mark - 1]);
  const near = [number + 1, number - 1, ...marks, 0, 1, 2, ...beside, 2 * number, Math.floor(number / 2), -1, -number];
  const mayBeNegative = seen.some((value) => (numberIn(value) ?? 0) < 0);
  return unique(kind === "float" ? [number + 0.5, ...near] : near.filter(Number.isSafeInteger)).filter(
    (next) => next !== number && Number.isFinite(next) && (next >= 0 || mayBeNegative),
  );
}

function stringsNear(text: string, { landmarks }: Setting): string[] {
  const marks = landmarks.filter((mark) => typeof mark === "string");
  const lengths = landmarks.filter((mark) => typeof mark === "number").filter((mark) => mark > 0 && mark < 100);
  const renumbered = [...text.matchAll(/\d{1,9}/g)].slice(0, 4).flatMap(({ 0: digits, index }) => {
    const near = [Number(digits) + 1, Math.max(0, Number(digits) - 1), 0, ...lengths];
    const width = digits.startsWith("0") ? digits.length : 1;
    return near.map(
      (next) => text.slice(0, index) + String(next).padStart(width, "0") + text.slice(index + digits.length),
    );
  });
  const reshaped = listsNear([...text]).map((letters) => letters.join(""));
  const resized = lengths.map((length) => text.padEnd(length, text.at(-1) ?? "a").slice(0, length));
  const marked = marks.flatMap((mark) => [mark, text + mark, mark + text]);
  const recased = [text.toUpperCase(), text.toLowerCase()];
  return unique(inTurn([renumbered, reshaped, resized, marked, recased])).filter((next) => next !== text);
}

function listsNear<T>(items: readonly T[]): T[][] {
  const [head, tail] = [items.slice(0, 1), items.slice(1)];
  const shorter = [items.slice(0, -1), tail, head, items.slice(0, 2), []];
  const longer = [
    [...items, ...items.slice(-1)],
    [...head, ...items],
    [...items, ...head],
  ];
  return inTurn([shorter, longer, [items.toReversed(), [...tail, ...head]]]);
}

/** A list that is always seen sorted stays so, and an object's start does not pass its end. */
function keepsOrder({ value, path }: Place, before: readonly Place[], seen: readonly Place[]): boolean {
  if (value.kind === "list") {
    const lists = seen.map((place) => keysOf(place.value));
    return isSorted(keysOf(value)) || !lists.every(isSorted) || !lists.some((keys) => unique(keys).length >= 3);
  }
  if (value.kind !== "built") return true;
  const original = before.find((place) => place.path.join() === path.join())?.value;
  const [was, now] = [original ?? value, value].map((one) => keysOf(one).filter((key) => typeof key === "number"));
  return !isSorted(was ?? []) || isSorted(now ?? []) || !seen.every((place) => isSorted(keysOf(place.value)));
}

/** Zero, emptiness and a text of another shape are the usual edges of a domain. */
function isWithinSeen(next: Value, original: Value, seen: readonly Value[]): boolean {
  const shapeOf = (value: Value): string | undefined =>
    stringIn(value)
      ?.replace(/\d+/g, "0")
      .replace(/\p{L}+/gu, "a");
  if (shapeOf(next) !== undefined) return seen.some((value) => shapeOf(value) === shapeOf(next));
  const sizeOf = (value: Value): number => numberIn(value) ?? lengthOf(value) ?? 0;
  const sizes = [original, ...seen].map(sizeOf);
  return sizeOf(next) >= Math.min(...sizes) && sizeOf(next) <= Math.max(...sizes);
}

function keysOf(value: Value): (number | string)[] {
  return "parts" in value ? value.parts.flatMap((part) => numberIn(part) ?? stringIn(part) ?? []) : [];
}

function isSorted(keys: readonly (number | string)[]): boolean {
  return keys.every((key, index) => (keys[index - 1] ?? key) <= key);
}

function numberIn(value: Value): number | undefined {
  return value.kind === "integer" || value.kind === "float" ? value.value : undefined;
}

function stringIn(value: Value): string | undefined {
  return value.kind === "string" || value.kind === "bytes" ? value.value : undefined;
}

function lengthOf(value: Value): number | undefined {
  return value.kind === "list" || value.kind === "set" ? value.parts.length : stringIn(value)?.length;
}
