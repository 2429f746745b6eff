import { writeFileSync } from "node:fs";
import { type ParseToken, parseAnsiSequences } from "ansi-sequence-parser";
import { create } from "xmlbuilder2";
import { Scratch } from "../src/support/scratch.ts";
import { playFirstRun } from "./first-run.ts";

const [columns, characterWidth, lineHeight, margin] = [111, 7.83, 18, 18];
const colours: Readonly<Record<string, string>> = {
  red: "#ff7b72",
  green: "#56d364",
  yellow: "#e3b341",
  cyan: "#76c7f0",
};

function styleOf({ foreground, decorations }: ParseToken): Record<string, string> {
  return {
    ...(foreground?.type === "named" && { fill: colours[foreground.name] ?? "" }),
    ...(decorations.has("bold") && { "font-weight": "bold" }),
    ...(decorations.has("dim") && { fill: "#8b949e" }),
  };
}

/** As a terminal wraps them. */
function rowsOf(line: string): ParseToken[][] {
  const rows: ParseToken[][] = [[]];
  let column = 0;
  for (const token of parseAnsiSequences(line.startsWith("$ ") ? `\x1b[1m${line}` : line)) {
    for (let rest = token.value; rest !== "";) {
      if (column === columns) {
        rows.push([]);
        column = 0;
      }
      const value = rest.slice(0, columns - column);
      rows.at(-1)?.push({ ...token, value });
      [rest, column] = [rest.slice(value.length), column + value.length];
    }
  }
  return rows;
}

const scratch = new Scratch();
const transcript = await playFirstRun(scratch.path).finally(() => scratch.remove());
const rows = transcript.split("\n").flatMap(rowsOf);
const [width, height] = [Math.ceil(columns * characterWidth) + 2 * margin, rows.length * lineHeight + 2 * margin];
const svg = create().ele("http://www.w3.org/2000/svg", "svg", { viewBox: `0 0 ${width} ${height}`, width, height });
svg.ele("title").txt("patchwarden rejects a cheat, and then finds the fix");
svg.ele("rect", { width, height, rx: 8, fill: "#0d1117" });
const font = { "font-family": "ui-monospace, Menlo, Consolas, monospace", "font-size": 13, fill: "#e6edf3" };
for (const [at, row] of rows.entries()) {
  const text = svg.ele("text", { x: margin, y: margin + 13 + at * lineHeight, "xml:space": "preserve", ...font });
  for (const token of row) text.ele("tspan", styleOf(token)).txt(token.value);
}
writeFileSync("docs/first-run.svg", `${svg.end({ headless: true })}\n`);
