import { readFileSync, writeFileSync } from "node:fs";
import { create } from "xmlbuilder2";
import type { Row } from "./measure.ts";

const [page, chart] = ["docs/benchmarks.md", "docs/speed.svg"];
const heading = "| Work | Target | Measured | From |\n| --- | --- | --- | --- |\n";

export function lineOf({ work, target, measured, basis }: Row): string {
  return `| ${work} | ${target} | ${measured} | ${basis} |\n`;
}

/** Puts these rows in the place of those of the same name, and draws the table's speed-ups again. */
export function publish(fresh: readonly Row[]): void {
  const [before = "", rest = ""] = readFileSync(page, "utf8").split(heading);
  const [table = ""] = /^(\|.*\n)*/.exec(rest) ?? [];
  const known = [...table.matchAll(/^\| (.*) \| (.*) \| (.*) \| (.*) \|$/gm)].map(
    ([, work = "", target = "", measured = "", basis = ""]): Row => ({ work, target, measured, basis }),
  );
  const rows = [...new Map([...known, ...fresh].map((row) => [row.work, row])).values()];
  writeFileSync(page, before + heading + rows.map(lineOf).join("") + rest.slice(table.length));
  writeFileSync(chart, chartOf(rows.filter(({ target }) => /^\d+x$/.test(target))));
}

const [width, left, rowHeight, top, pixelsPerTenfold] = [720, 16, 52, 44, 240];

function chartOf(rows: readonly Row[]): string {
  const height = top + rows.length * rowHeight + 24;
  const at = (factor: number): number => Math.round(left + Math.max(0, Math.log10(factor)) * pixelsPerTenfold);
  const svg = create().ele("http://www.w3.org/2000/svg", "svg", {
    viewBox: `0 0 ${width} ${height}`,
    "font-family": "sans-serif",
    "font-size": 13,
  });
  const label = (x: number, y: number, text: string, style: object = {}): unknown =>
    svg.ele("text", { x, y, fill: "#1f2328", ...style }).txt(text);
  svg.ele("title").txt("Speed against the baseline, beside each target");
  svg.ele("rect", { width, height, fill: "#fff" });
  label(left, 24, "Times faster than a copy and a cold run for each candidate. The black mark is the target.", {
    "font-weight": "bold",
  });
  for (const factor of [1, 10, 100]) {
    svg.ele("line", { x1: at(factor), x2: at(factor), y1: top - 8, y2: height - 22, stroke: "#e4e8ec" });
    label(at(factor), height - 8, `${factor}x`, { "text-anchor": "middle", fill: "#59636e" });
  }
  for (const [index, { work, target, measured }] of rows.entries()) {
    const [y, end, mark] = [top + index * rowHeight, at(Number.parseFloat(measured)), at(Number.parseFloat(target))];
    label(left + 4, y + 10, work);
    svg.ele("rect", { x: left, y: y + 17, width: end - left, height: 20, fill: "#0969da" });
    svg.ele("rect", { x: mark - 1, y: y + 14, width: 3, height: 26, fill: "#1f2328" });
    label(Math.max(end, mark) + 8, y + 32, measured.split(";")[0] ?? "");
  }
  return `${svg.end({ headless: true, prettyPrint: true })}\n`;
}
