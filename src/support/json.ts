import { closeSync, openSync, readSync } from "node:fs";
import type { z } from "zod";
import { messageOf, type SetupCode, SetupError } from "./errors.ts";
import { mebibyte } from "./units.ts";

export type Parsed<T> = { readonly value: T } | { readonly problem: string };

/** Strict JSON, as a program or a model writes it. `user-file.ts` reads what people save. */
export function parseJson<T>(bytes: Buffer, schema: z.ZodType<T>): Parsed<T> {
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    return { problem: `it is not valid JSON in UTF-8 (${messageOf(error)})` };
  }
  const result = schema.safeParse(data);
  return result.success ? { value: result.data } : { problem: describeIssues(result.error) };
}

export function describeIssues(error: z.ZodError, nameOf: (path: string) => string = (path) => path): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${nameOf(path.join("."))}: ${message}` : message))
    .join("; ");
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** The same text as `toJson`, a field or an item at a time, so that ten thousand candidates never make one string. */
export function* jsonPieces(value: object): Generator<string> {
  const nested = (part: unknown, indent: string): string =>
    JSON.stringify(part, undefined, 2).replaceAll("\n", `\n${indent}`);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  for (const [at, [name, field]] of fields.entries()) {
    yield `${at === 0 ? "{" : ","}\n  ${JSON.stringify(name)}: `;
    if (Array.isArray(field) && field.length > 0) {
      for (const [place, item] of field.entries()) yield `${place === 0 ? "[" : ","}\n    ${nested(item, "    ")}`;
      yield "\n  ]";
    } else yield nested(field, "  ");
  }
  yield fields.length > 0 ? "\n}\n" : "{}\n";
}

export const largestInputBytes = 64 * mebibyte;

/** Reads a file that the user named; `what` is how the error speaks of it. */
export function readInput(path: string, what: string, code: SetupCode = "usage_error"): Buffer {
  try {
    const bytes = readAtMost(path, largestInputBytes + 1);
    if (bytes.length <= largestInputBytes) return bytes;
  } catch (error) {
    const isFolder = (error as NodeJS.ErrnoException).code === "EISDIR";
    const why = isFolder ? `${path} is a folder. Name a file` : `${messageOf(error)}. Check the path`;
    throw new SetupError(code, `Cannot read ${what}: ${why}.`);
  }
  throw new SetupError("input_too_large", `${path} is over the limit of 64 MiB for ${what}. Make it smaller.`);
}

const chunk = Buffer.allocUnsafe(64 * 1024);

/** A pipe or a device has no size to ask for beforehand. Stops soon after `most` bytes. */
function readAtMost(path: string, most: number): Buffer {
  const [file, parts]: [number, Buffer[]] = [openSync(path, "r"), []];
  try {
    for (let [size, got] = [0, 1]; got > 0 && size < most; size += got) {
      got = readSync(file, chunk);
      parts.push(Buffer.from(chunk.subarray(0, got)));
    }
    return Buffer.concat(parts);
  } finally {
    closeSync(file);
  }
}
