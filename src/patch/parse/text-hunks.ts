import { excerpt, excerptOfBytes } from "../excerpt.ts";
import { atGitHeader, atHunk, atMailStart, atPlainHeader } from "./landmarks.ts";
import type { Reader } from "./reader.ts";
import type { TextHunk } from "./section.ts";

const HEADER = /^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@/;
const MAIL_SIGNATURE = /^-- ?$/;

export function readTextHunks(reader: Reader, name: string): TextHunk[] {
  const hunks: TextHunk[] = [];
  while (atHunk(reader)) hunks.push(readHunk(reader, `hunk ${hunks.length + 1} of ${excerpt(name)}`));
  return hunks;
}

function readHunk(reader: Reader, label: string): TextHunk {
  const match = HEADER.exec(reader.peek());
  if (!match) {
    const found = excerptOfBytes(reader.peek());
    throw reader.malformed(`${label} starts with ${found}. Write its header as "@@ -LINE,COUNT +LINE,COUNT @@".`);
  }
  const [header, oldStart, oldCount = "1", newCount = "1"] = match;
  reader.skip(1);

  const lines = takeBodyLines(reader);
  const counted = countedBody(lines, Number(oldCount), Number(newCount));
  const body = counted ?? recountedBody(lines, reader, label);
  if (!body.some(isEdit)) {
    throw reader.malformed(`${label} adds and removes nothing. It may be cut short; make the patch again.`, -1);
  }
  return {
    header,
    // An empty range is numbered by the line before it.
    statedIndex: Math.max(0, Number(oldStart) - (Number(oldCount) === 0 ? 0 : 1)),
    before: side(body, "-"),
    after: side(body, "+"),
    hasContext: body.some(isContext),
    endsInContext: body.findLastIndex(isContext) > body.findLastIndex(isEdit),
    recounted: counted === undefined,
  };
}

/** Everything that could belong to the hunk, whatever its header claims. */
function takeBodyLines(reader: Reader): string[] {
  const lines: string[] = [];
  while (!reader.done && !atPlainHeader(reader)) {
    const line = reader.peek();
    if (!isContext(line) && !isEdit(line) && !isNoNewlineMark(line)) break;
    lines.push(reader.take());
  }
  return lines;
}

/** The lines that the counts cover, provided that they leave nothing of substance out. */
function countedBody(lines: readonly string[], oldCount: number, newCount: number): string[] | undefined {
  let oldLeft = oldCount;
  let newLeft = newCount;
  let length = 0;
  for (const line of lines) {
    if (oldLeft <= 0 && newLeft <= 0 && !isNoNewlineMark(line)) break;
    if (isOnSide(line, "-")) oldLeft--;
    if (isOnSide(line, "+")) newLeft--;
    length++;
  }
  const next = lines.slice(length).find((line) => !isBlank(line));
  const complete = next === undefined || MAIL_SIGNATURE.test(next);
  return complete && oldLeft === 0 && newLeft === 0 ? lines.slice(0, length) : undefined;
}

function recountedBody(lines: readonly string[], reader: Reader, label: string): string[] {
  const endsInSignature = MAIL_SIGNATURE.test(lines.at(-1) ?? "") && /^\d+\.\d+/.test(reader.peek());
  if (endsInSignature) return lines.slice(0, -1);
  refuseStrandedEdits(reader, label);
  return lines.slice(0, lines.findLastIndex((line) => !isBlank(line)) + 1);
}

/** With no counts to go by, a context line that lost its space would end the hunk and drop the edits after it. */
function refuseStrandedEdits(reader: Reader, label: string): void {
  for (let ahead = 0; reader.has(ahead); ahead++) {
    if ([atHunk, atGitHeader, atPlainHeader, atMailStart].some((atLandmark) => atLandmark(reader, ahead))) return;
    if (reader.peek(ahead) === "```" && ahead === 0) return;
    if (isEdit(reader.peek(ahead))) {
      const found = excerptOfBytes(reader.peek());
      throw reader.malformed(`${label} is broken by ${found}. Start each of its lines with a space, "+" or "-".`);
    }
  }
}

function side(body: readonly string[], sign: "-" | "+"): string[] {
  return body.flatMap((line, index) => {
    if (!isOnSide(line, sign)) return [];
    const text = isBlank(line) ? line : line.slice(1);
    return isNoNewlineMark(body[index + 1] ?? "") ? text : `${text}\n`;
  });
}

function isOnSide(line: string, sign: "-" | "+"): boolean {
  return line.startsWith(sign) || isContext(line);
}

/** Editors and mailers strip the space from an empty context line. */
function isBlank(line: string): boolean {
  return line === "" || line === "\r";
}

function isContext(line: string): boolean {
  return line.startsWith(" ") || isBlank(line);
}

function isEdit(line: string): boolean {
  return line.startsWith("+") || line.startsWith("-");
}

/** The words after the backslash vary with the locale. */
function isNoNewlineMark(line: string): boolean {
  return line.startsWith("\\ ");
}
