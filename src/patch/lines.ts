// Content is handled as latin1 strings, one character per byte, so that every encoding survives unchanged.

/** The UTF-8 byte order mark, as its three bytes. */
export const BOM = "\xef\xbb\xbf";

export function toByteString(content: Buffer | undefined): string {
  return content?.toString("latin1") ?? "";
}

export function toBytes(byteString: string): Buffer {
  return Buffer.from(byteString, "latin1");
}

/** Each line keeps its ending, so joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function isAllCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

export function toCrlf(text: string): string {
  return text.replace(/\r?\n/g, "\r\n");
}
