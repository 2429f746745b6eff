import { describe, expect, it } from "vitest";
import { parsers, tryParser } from "../../bench/parsers/trials.ts";

describe.each(parsers)("the reader of $name", (parser) => {
  it("neither throws, nor hangs, nor finds a pass in garbage", () => tryParser(parser, { garbled: 25, swollen: 2 }));

  it.runIf(parser.isSaved)("reads the same with CRLF and a byte order mark", () => {
    const { read, sample } = parser;
    expect(read(`\ufeff${sample.replaceAll("\n", "\r\n")}`)).toEqual(read(sample));
  });
});
