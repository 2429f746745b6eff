import { toBytes } from "./lines.ts";

const MAX_LENGTH = 160;

/** Untrusted text made fit for a message: quoted, short, and unable to steer a terminal. */
export function excerpt(text: string): string {
  const short = text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
  return JSON.stringify(short).replace(/[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

export function excerptOfBytes(byteString: string): string {
  return excerpt(toBytes(byteString).toString("utf8"));
}
