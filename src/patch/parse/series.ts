import { excerptOfBytes } from "../excerpt.ts";
import { toByteString } from "../lines.ts";
import { PatchError } from "../patch-error.ts";
import { newBinaryBudget } from "./binary-body.ts";
import { readGitSection, refuseBinaryNotice } from "./git-section.ts";
import { atGitHeader, atHunk, atMailStart, atPlainHeader } from "./landmarks.ts";
import { readPlainSection } from "./plain-section.ts";
import { Reader } from "./reader.ts";
import type { Section } from "./section.ts";

/** The diffs in a patch file, in order: one, or one for each mail of `git format-patch`. */
export function parseSeries(patch: Buffer): Section[][] {
  const reader = new Reader(patch);
  const budget = newBinaryBudget();
  let diff: Section[] = [];
  const series = [diff];
  let blank = true;

  while (!reader.done) {
    blank &&= reader.peek().trim() === "";
    if (atMailStart(reader)) {
      diff = [];
      series.push(diff);
      skipMailMessage(reader);
    } else if (atGitHeader(reader)) diff.push(readGitSection(reader, budget));
    else if (atPlainHeader(reader)) diff.push(readPlainSection(reader));
    else skipProse(reader);
  }

  const diffs = series.filter((sections) => sections.length > 0);
  if (diffs.length === 0 && !blank) throw new PatchError("malformed_patch", whyNoDiff(toByteString(patch)));
  return diffs;
}

/** A commit message may quote hunks that are no part of the change. */
function skipMailMessage(reader: Reader): void {
  let isInHeader = true;
  do {
    isInHeader &&= reader.peek().trim() !== "";
    if (isInHeader) refuseEncodedMail(reader);
    reader.skip(1);
  } while (!reader.done && !atGitHeader(reader) && !atMailStart(reader));
}

/** Such a mail still looks like a diff, but with `=3D` for each `=`. */
function refuseEncodedMail(reader: Reader): void {
  const encoding = /^Content-Transfer-Encoding: *(quoted-printable|base64)/i.exec(reader.peek())?.[1];
  if (encoding) throw reader.malformed(`this mail is in ${encoding}. Decode it with \`git mailinfo MESSAGE PATCH\`.`);
}

/** Prose around a diff is harmless, but a change that cannot be read must not be passed over with it. */
function skipProse(reader: Reader): void {
  refuseBinaryNotice(reader);
  refuseEncodedMail(reader);
  if (/^diff --(cc|combined) /.test(reader.peek())) {
    throw reader.malformed("this is the combined diff of a merge. Make a diff against one parent.");
  }
  if (/^Submodule .* [0-9a-f]{7,64}\.{2,3}[0-9a-f]{7,64}/.test(reader.peek())) {
    throw reader.malformed("a patch cannot change a submodule here. Leave it out with `git diff --ignore-submodules`.");
  }
  if (atHunk(reader)) {
    const hunk = excerptOfBytes(reader.peek());
    throw reader.malformed(`the hunk ${hunk} belongs to no file. Put "--- a/FILE" and "+++ b/FILE" right above it.`);
  }
  reader.skip(1);
}

function whyNoDiff(text: string): string {
  if (/^(\xff\xfe|\xfe\xff)/.test(text) || text.includes("-\0-\0")) {
    return "The patch is in UTF-16, and holds no diff in plain ASCII. PowerShell's `>` garbles accents, so make it again with `git diff --output=FILE`.";
  }
  if (text.includes("\x1b[")) return "The patch holds colour codes. Make it again with `git diff --no-color`.";
  if (/^[ \t>]+(diff --git|\+\+\+) /m.test(text))
    return "The patch is indented or quoted. Start its lines at the margin.";
  return "The patch holds no diff. Give a unified diff, as made by `git diff` or `diff -u`.";
}
