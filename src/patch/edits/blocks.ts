import { PatchError } from "../patch-error.ts";
import { isFence, joinLines, linesOf, type TextEdit } from "./edit.ts";

const opening = /^<{5,9} ?SEARCH\s*$/;
const divider = /^={7}\s*$/;
const closing = /^>{5,9} ?REPLACE\s*$/;

/** The SEARCH/REPLACE blocks in a text. Each has its file's path above it, or follows another for the same file. */
export function parseBlocks(text: string): TextEdit[] {
  const edits: TextEdit[] = [];
  const malformed = (problem: string): PatchError =>
    new PatchError("malformed_patch", `SEARCH/REPLACE block ${edits.length + 1} ${problem}.`);
  let path: string | undefined;
  let body: string[] | undefined;
  let isFenced = false;
  let lastLoose = "";
  for (const line of linesOf(text)) {
    if (!body) {
      isFenced = isFenced !== /^\s*(```|~~~)/.test(line);
      if (line.trim()) lastLoose = line;
      if (closing.test(line)) throw malformed('has no "<<<<<<< SEARCH" line');
      if (opening.test(line)) body = [];
      else if (line.trim() && !isFence(line)) path = pathIn(line);
    } else if (opening.test(line)) break;
    else if (!closing.test(line)) body.push(line);
    else {
      const [at, another] = body.flatMap((inside, index) => (divider.test(inside) ? [index] : []));
      if (at === undefined || another !== undefined) throw malformed('needs exactly one "=======" line');
      if (!path) throw malformed("has no file's path on the line above it");
      edits.push({ path, search: joinLines(body.slice(0, at)), replace: joinLines(body.slice(at + 1)) });
      [body, lastLoose] = [undefined, ""];
    }
  }
  // Only half of a fix would land if the text ended on its way to a further block.
  const beginsAnother = edits.length > 0 && lastLoose !== "" && (isFenced || /^<+( ?S[A-Z]*)?\s*$/.test(lastLoose));
  if (body || beginsAnother) throw malformed("is cut off");
  return edits;
}

/** A path may come as a heading, in bold or as code. A sentence is none. */
function pathIn(line: string): string | undefined {
  const name = line
    .trim()
    .replace(/^#+ /, "")
    .replace(/[*`]/g, "")
    .replace(/^(file|path): |:$/gi, "");
  return /^\S+$|\.\w+$/.test(name) ? name : undefined;
}
