import type { DiffLine } from "../../src/evidence/page/schema.ts";

export type Span = readonly [start: number, end: number];

/** Where lines are replaced one for one, the part of each that differs. A fix is often a single character. */
export function changedSpans(hunk: readonly DiffLine[]): Map<DiffLine, Span> {
  const spans = new Map<DiffLine, Span>();
  const signs = hunk.map(({ kind }) => kind[0]).join("");
  for (const { index, 1: removed = "", 2: added = "" } of signs.matchAll(/(r+)(a*)/g)) {
    if (removed.length !== added.length) continue;
    for (const [at, before] of hunk.slice(index, index + removed.length).entries()) {
      const after = hunk[index + removed.length + at];
      const [head, tail] = sharedEnds(before.text, after?.text ?? "");
      if (!after || head + tail <= before.text.search(/\S/)) continue;
      for (const line of [before, after]) spans.set(line, [head, line.text.length - tail]);
    }
  }
  return spans;
}

/** The lengths of the start and the end that both have, in whole words. */
function sharedEnds(one: string, other: string): [number, number] {
  const [a = [], b = []] = [one, other].map((text): string[] => text.match(/\w+|./gsu) ?? []);
  const shared = (first: readonly string[], second: readonly string[]): readonly string[] => {
    const differing = first.findIndex((word, at) => word !== second[at]);
    return differing < 0 ? first : first.slice(0, differing);
  };
  const head = shared(a, b);
  const tail = shared(a.slice(head.length).reverse(), b.slice(head.length).reverse());
  return [head.join("").length, tail.join("").length];
}
