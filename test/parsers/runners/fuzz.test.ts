import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { inBoundedTime } from "../../../src/runners/matching.ts";
import { SetupError } from "../../../src/support/errors.ts";
import { mutated, seeded } from "../../support/fuzz.ts";
import { outputParsers } from "./outputs.ts";
import { settingsParsers } from "./settings.ts";

/** Each has a `sample` and a `read`; `passes` where its sample reports a failure, and `isSaved` where people save such text. */
const parsers = [...outputParsers, ...settingsParsers];
const debris = [..."\t'/*#$([{<-.,=", "\ud800", "__proto__", "constructor", "null", "[]", "{}"];
/** At this length, a reader that takes quadratic time runs into the bound on matching. */
const swollenLength = 300_000;

describe.each(parsers)("$name", ({ name, sample, read, passes, isSaved }) => {
  const place = fc.noBias(fc.nat(sample.length));
  // A refusal that names its cause is an answer. Running out of time is none.
  const answers = (text) =>
    inBoundedTime([name], () => {
      try {
        read(text);
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
      }
    });

  it("is read or refused, however it is damaged or swollen", async () => {
    await fc.assert(fc.property(mutated(fc.constant(sample), debris), answers), seeded(40));
    const part = fc.tuple(place, fc.nat(30)).map(([at, length]) => sample.slice(at, at + 1 + length) || " ");
    const swollen = fc
      .tuple(place, fc.oneof(fc.constantFrom(..." \na"), part), fc.boolean())
      .map(([at, piece, goesOn]) => [sample.slice(0, at), piece, goesOn ? sample.slice(at) : ""]);
    await fc.assert(
      fc.property(swollen, ([before, piece, after]) =>
        answers(before + piece.repeat(swollenLength / piece.length) + after),
      ),
      // Blank lines are what a pattern most often trips over.
      { ...seeded(2), endOnFailure: true, examples: [[["", "\n", "."]]] },
    );
  });

  if (passes)
    it("holds no pass when it is cut short, or ends in garbage", async () => {
      const starts = Array.from({ length: sample.length + 1 }, (_, end) => sample.slice(0, end));
      expect(starts.filter((text) => passes(text))).toEqual([]);
      const noise = fc.string({ unit: "binary" });
      await fc.assert(
        fc.property(place, noise, (end, rest) => !passes(starts[end] + rest)),
        seeded(25),
      );
    });

  if (isSaved)
    it("reads the same with CRLF and a BOM", () => {
      expect(read(`\ufeff${sample.replaceAll("\n", "\r\n")}`)).toEqual(read(sample));
    });
});
