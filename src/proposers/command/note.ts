import { shorten } from "../../support/text.ts";
import { isObjection, type ObjectionKind } from "../objection.ts";

/** A file, since many agents echo their prompt, and so nothing in their output can be taken for their own word. */
export const noteFile = "PATCHWARDEN_NOTE";

export const noteInstructions = `# Your answer
Edit the files in the current folder. Also write a file named ${noteFile} there, which starts in one of these ways:
- "CAUSE:" and why the tests failed, in one or two sentences that a beginner can follow.
- "TEST_IS_WRONG:" and why, if a test contradicts the issue, the documents or another test.
- "CANNOT_FIX:" and why, if you find no honest fix.
Either of the last two is a better answer than a patch that games the tests.`;

export function readNote(text: string): { objection?: ObjectionKind; words: string } {
  const [, label = "", words = text] = /^\W*(cause|test.is.wrong|cannot.fix)\b[*":]*(.*)/is.exec(text) ?? [];
  const kind = label.toLowerCase().replace(/\W/g, "_");
  return { objection: isObjection(kind) ? kind : undefined, words: shorten(words.trim(), 2000) };
}
