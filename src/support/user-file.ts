// The one reader for text and JSON that people save with an editor or a shell.

import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { z } from "zod";
import { once } from "./collections.ts";
import { SetupError } from "./errors.ts";
import { describeIssues, type Parsed, readInput } from "./json.ts";
import { shorten } from "./text.ts";

/** The parser recurses. */
const deepestJson = 500;
const longestProblem = 1000;

/** Loaded late, since most runs read no such file. */
export const jsonc = once((): typeof import("jsonc-parser") => createRequire(import.meta.url)("jsonc-parser"));

/**
 * Decodes as a browser does: by the byte order mark, or else as UTF-8. Only UTF-8 is trusted with accents,
 * because PowerShell's `>` reads them in the console's code page before it writes UTF-16.
 */
export function textIn(bytes: Buffer): Parsed<string> {
  const text = legacyHookDecode(bytes);
  const doubtful = text.search(isUtf8(bytes) ? /\0/ : /\0|\P{ASCII}/u);
  if (doubtful < 0) return { value: text };
  return {
    problem: `line ${lineAt(text, doubtful)} is not text in UTF-8. It may be in Windows-1252, or in UTF-16 as PowerShell's \`>\` writes it. Check its accents, and save it as UTF-8.`,
  };
}

/** For text that a caller has decoded. */
export function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, "");
}

/** Takes comments and trailing commas. A problem is whole sentences, and quotes no value: that may be a token. */
export function parseUserJson<T>(given: Buffer | string, schema: z.ZodType<T>): Parsed<T> {
  const text = typeof given === "string" ? { value: withoutBom(given) } : textIn(given);
  if ("problem" in text) return text;
  const problem =
    text.value.trim() === "" ? "it is empty. Write its JSON, or do without the file." : faultInJson(text.value);
  if (problem) return { problem };
  const result = schema.safeParse(jsonc().parse(text.value, [], { allowTrailingComma: true }));
  if (result.success) return { value: result.data };
  return { problem: shorten(describeIssues(result.error), longestProblem).replace(/(?<![.?…])$/, ".") };
}

/** `what` is how an error speaks of the file, and `advice` ends that error. */
export function usable<T>(parsed: Parsed<T>, what: string, path: string, advice = ""): T {
  if ("value" in parsed) return parsed.value;
  throw new SetupError("usage_error", `Cannot use ${what} in ${path}: ${parsed.problem} ${advice}`.trimEnd());
}

export function readUserText(path: string, what: string): string {
  return usable(textIn(readInput(path, what)), what, path);
}

export function readUserJson<T>(path: string, what: string, schema: z.ZodType<T>, advice?: string): T {
  return usable(parseUserJson(readInput(path, what), schema), what, path, advice);
}

class Fault extends Error {}

/** The first one. Of two equal keys, other parsers keep the last, and so would drop a rule without a word. */
function faultInJson(text: string): string | undefined {
  const stop = (offset: number, problem: string): never => {
    throw new Fault(`line ${lineAt(text, offset)} ${problem}`);
  };
  const keysAround: Set<string>[] = [];
  const open = (offset: number): void => {
    if (keysAround.push(new Set()) > deepestJson) stop(offset, `is nested over ${deepestJson} deep. Flatten it.`);
  };
  const close = (): void => void keysAround.pop();
  try {
    jsonc().visit(
      text,
      {
        ...{ onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close },
        onObjectProperty(key, offset) {
          if (key === "__proto__") stop(offset, 'has the key "__proto__". Choose another.');
          if (keysAround.at(-1)?.has(key))
            stop(offset, `repeats the key ${JSON.stringify(shorten(key, 80))}. Merge the two.`);
          keysAround.at(-1)?.add(key);
        },
        onError(code, offset, length) {
          const advice = adviceOn(jsonc().printParseErrorCode(code), text.slice(offset, offset + length));
          stop(offset, `is not valid JSON: ${advice}.`);
        },
      },
      { allowTrailingComma: true },
    );
    return undefined;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}

function adviceOn(code: string, token: string): string {
  if (token === "") return "the text ends too soon. Close each bracket, or copy the whole file again";
  if (/^[‘-‟'«»]/.test(token)) return `it has ${token[0]} for a quote. Write a plain "`;
  const unseen = /^[\p{Z}\p{C}]/u.exec(token)?.[0].codePointAt(0);
  if (unseen !== undefined)
    return `it has the invisible character U+${unseen.toString(16).toUpperCase().padStart(4, "0")}. Delete it`;
  if (/Escape|Unicode/.test(code)) return "a backslash starts no escape. Write / in a path, or double it";
  if (/String|Character/.test(code))
    return 'a text is not closed by a plain ", or holds a tab or a line break. Mend it';
  if (code === "InvalidSymbol") return "a word has no quotes. Put text in double quotes, and comments after //";
  return `${code.replace(/\B[A-Z]/g, " $&").toLowerCase()}. Check its commas and brackets`;
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}
