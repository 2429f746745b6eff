import type { Reader } from "./reader.ts";

export const GIT_HEADER = "diff --git ";

export function atGitHeader(reader: Reader, ahead = 0): boolean {
  return reader.peek(ahead).startsWith(GIT_HEADER);
}

export function atNameLines(reader: Reader, ahead = 0): boolean {
  return reader.peek(ahead).startsWith("--- ") && reader.peek(ahead + 1).startsWith("+++ ");
}

export function atHunk(reader: Reader, ahead = 0): boolean {
  return reader.peek(ahead).startsWith("@@");
}

/** The hunk that follows tells this from a removed `-- x` and an added `++ y`. */
export function atPlainHeader(reader: Reader, ahead = 0): boolean {
  return atNameLines(reader, ahead) && atHunk(reader, ahead + 2);
}

export function atMailStart(reader: Reader, ahead = 0): boolean {
  return /^From [0-9a-f]{40,64} /.test(reader.peek(ahead));
}
