import compiled = require("./compiled.cjs");

import type { Profiler } from "node:inspector";

/** Turns V8's ranges of offsets into lines of the source, through a source map where the script has one. */
interface Word {
  readonly offset: number;
  readonly file: string;
  readonly line: number;
}

/** Where each word of a script was written, in order. Braces and comments belong to no statement, and are left out. */
function wordsOf(file: string, text: string): Word[] {
  const origins = compiled.originsIn(file, text);
  const words: Word[] = [];
  let start = 0;
  for (const [row, line] of text.split("\n").entries()) {
    for (const { index } of /^\s*(\/\/|\/\*.*(\*\/|[^/])$|\/\*$|\*( |\/|$))/.test(line) ? [] : line.matchAll(/\w+/g)) {
      const place = origins ? origins(row, index) : { file, line: row + 1 };
      if (place) words.push({ offset: start + index, ...place });
    }
    start += line.length + 1;
  }
  return words;
}

/** Ranges nest, and the innermost one around a word says whether it ran. */
function wordsThatRan(words: readonly Word[], { functions }: Profiler.ScriptCoverage): Word[] {
  const ranges = functions
    .flatMap((one) => one.ranges)
    .sort((a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset);
  const open: Profiler.CoverageRange[] = [];
  let next = 0;
  return words.filter(({ offset }) => {
    for (let range = ranges[next]; range && range.startOffset <= offset; range = ranges[++next]) open.push(range);
    while ((open.at(-1)?.endOffset ?? Number.POSITIVE_INFINITY) <= offset) open.pop();
    return (open.at(-1)?.count ?? 0) > 0;
  });
}

/** The length of a script's text, where V8 has counted its top level in this take. */
function lengthOf({ functions: [top] }: Profiler.ScriptCoverage): number | undefined {
  return top?.functionName === "" && top.ranges[0]?.startOffset === 0 ? top.ranges[0].endOffset : undefined;
}

export = { lengthOf, wordsOf, wordsThatRan };
