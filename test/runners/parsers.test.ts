import { expect, it } from "vitest";
import { parsers, tryParser } from "../../bench/parsers/trials.ts";

it.each(parsers)("the reader of $name neither throws, nor hangs, nor finds a pass in garbage", (parser) =>
  tryParser(parser, { garbled: 25, swollen: 2 }),
);

it.each(parsers.filter(({ isSaved }) => isSaved))("$name reads the same with CRLF and a BOM", ({ read, sample }) => {
  expect(read(`\ufeff${sample.replaceAll("\n", "\r\n")}`)).toEqual(read(sample));
});
