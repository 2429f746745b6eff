import { toByteString, toBytes } from "../lines.ts";

/** Matches a C-quoted name at the start of a text. */
export const QUOTED_NAME = /^"(?:[^"\\]|\\.)*"/;

const CONTROL_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

/** A path as git writes it in a header: bare if it is plain ASCII, else C-quoted. */
export function quoteName(path: string): string {
  const escaped = toByteString(Buffer.from(path))
    .replace(/["\\]/g, "\\$&")
    .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === path ? path : `"${escaped}"`;
}

/** The path that the bytes of a header name stand for, whether bare or C-quoted. */
export function unquoteName(written: string): string {
  const quoted = QUOTED_NAME.exec(written)?.[0];
  const bytes = quoted ? quoted.slice(1, -1).replace(/\\([0-3][0-7]{2}|.)/g, unescapeByte) : written;
  return toBytes(bytes).toString("utf8");
}

function unescapeByte(_sequence: string, code: string): string {
  return code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (CONTROL_ESCAPES[code] ?? code);
}
