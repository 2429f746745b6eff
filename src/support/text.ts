import { closest, distance } from "fastest-levenshtein";

/** UTF-8, less any byte order mark. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** "a, b, c and 2 more" */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** Shortens two texts round the place where they first differ. */
export function shortenApart([a, b]: readonly [string, string], most: number): [string, string] {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same += 1;
  const from = Math.max(a.length, b.length) > most ? same - Math.floor(most / 4) : 0;
  const cut = (text: string): string => shorten(from > 0 ? `…${text.slice(from)}` : text, most);
  return [cut(a), cut(b)];
}

export function firstLine(text: string): string {
  return shorten(text.trim().split("\n", 1)[0] ?? "", 200);
}

export function lastLines(text: string, lines = 8): string {
  return text.trim().split("\n").slice(-lines).join("\n").slice(-2000);
}

/** A sentence to append to an error, or nothing where no choice is near. */
export function didYouMean(given: string, choices: readonly string[]): string {
  if (choices.length === 0) return "";
  const nearest = closest(given, choices);
  return distance(given, nearest) <= Math.max(3, nearest.length / 2) ? ` Did you mean "${nearest}"?` : "";
}

/** Spells out control and direction characters, so that a test name or log line cannot drive a terminal. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  });
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, (space) => (space.includes("\n") ? " " : space));
}

/** CI systems obey these marks in a log, and a diff or a test's message can hold them. */
export function inert(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, "$1| ::").replace(/##(?=\w*\[)/g, "## ");
}

/** The same for JSON, by its own escapes, so that a parser reads the text back unchanged. */
export function inertJson(json: string): string {
  return printable(json).replace(/#(?=#\w*\[)/g, "\\u0023");
}
