import fs = require("node:fs");
import modules = require("node:module");
import path = require("node:path");
import channel = require("./channel.cjs");

import type { Profiler } from "node:inspector";

/** Turns V8's ranges of offsets into lines of the source, through a source map where the script has one. */
interface Word {
  readonly offset: number;
  readonly file: string;
  readonly line: number;
}

const { readFileSync } = fs;
const mapComment = /\/\/# sourceMappingURL=(?:data:.*?base64,(\S+)|(\S+))\s*$/m;

function sourceMapOf(file: string, text: string): modules.SourceMap | undefined {
  const [, inline, beside] = mapComment.exec(text) ?? [];
  try {
    const json = beside
      ? readFileSync(path.join(channel.root, path.dirname(file), beside), "utf8")
      : inline && Buffer.from(inline, "base64").toString();
    return json ? new modules.SourceMap(JSON.parse(json)) : undefined;
  } catch {
    return undefined;
  }
}

/** Where each word of a script was written, in order. Braces and comments belong to no statement, and are left out. */
function wordsOf(file: string, text: string): Word[] {
  const map = sourceMapOf(file, text);
  const folder = path.join(channel.root, path.dirname(file));
  const originals = new Map(
    map?.payload.sources.map((source) => [
      source,
      channel.projectPath(source.startsWith("file:") ? source : path.resolve(folder, source)),
    ]),
  );
  const words: Word[] = [];
  let start = 0;
  for (const [row, line] of text.split("\n").entries()) {
    for (const { index } of /^\s*(\/\/|\/\*.*(\*\/|[^/])$|\/\*$|\*( |\/|$))/.test(line) ? [] : line.matchAll(/\w+/g)) {
      const entry: Partial<modules.SourceMapping> | undefined = map?.findEntry(row, index);
      const original = entry ? originals.get(entry.originalSource ?? "") : file;
      if (original) words.push({ offset: start + index, file: original, line: (entry?.originalLine ?? row) + 1 });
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

export = { wordsOf, wordsThatRan };
