/** Percent-decodes text, leaving it as it is when an escape is malformed. */
export function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The decoded, non-empty segments of a path. */
export function segments(path: string): string[] {
  return decode(path).split("/").filter(Boolean);
}

export function parseQuery(search: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(search));
}
