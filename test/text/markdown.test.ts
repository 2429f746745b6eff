import * as fc from "fast-check";
import { expect, it } from "vitest";
import { documentOf, fenced, list, paragraph, rewriteText, table, textsUnder } from "../../src/evidence/markdown.ts";
import { oneLine, printable } from "../../src/support/text.ts";
import { liveIn, nodesOf, textOf } from "./markdown.ts";

const pieces = [
  ..."a1 é<>&`*_[]()|\\#!~-+=.:/@$^\t\n\r\u202e",
  ...[
    "&amp;",
    "<!--",
    "```",
    "@me",
    "GH-1",
    "http://x.y",
    "www.",
    "www.x.y",
    ":bug:",
    "## Cause",
    "---",
    " | ",
    "HERE",
  ],
];
const oddText = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1 }).filter((text) => text.trim() !== "");
const seeded = { seed: 1, numRuns: 60 };

const documentWith = (text) =>
  documentOf("Title", {
    Change: [fenced(text, "diff"), fenced(text)],
    Cause: [paragraph(text), list([text, { code: "a_code", message: text }])],
    Tests: [table([text, "B"], [[text, 1]])],
  });

function expectOnly(document, { prose, diff, code }) {
  const line = oneLine(prose).trim();
  const leaves = nodesOf(document).filter(({ type }) => ["heading", "paragraph", "tableCell", "code"].includes(type));
  expect(liveIn(document)).toEqual([]);
  expect(document).not.toMatch(/^## Cause\n\n\//m);
  expect(leaves.map(textOf)).toEqual([
    ...["Title", "Change", diff, code],
    ...["Cause", line, line, `a_code: ${line}`],
    ...["Tests", line, "B", line, "1"],
  ]);
  expect(textsUnder("Cause", document)).toEqual([line, line, line]);
}

it("keeps any text as it is, in its place, and makes nothing else of it, even where it is rewritten", async () => {
  const check = (text, other) => {
    const inFence = printable(text).replace(/\n$/, "");
    expectOnly(documentWith(text), { prose: text, diff: inFence, code: inFence });
    const rewrite = (part) => part.replaceAll("HERE", () => `(${oneLine(other)})`);
    const rewritten = rewriteText(documentWith(text), rewrite);
    expectOnly(rewritten, { prose: rewrite(text), diff: inFence, code: rewrite(inFence) });
  };
  await fc.assert(fc.property(oddText, oddText, check), {
    ...seeded,
    examples: [
      ["HERE a HERE\nHERE", "~$```"],
      ["www. a", "a"],
    ],
  });
});
